# The shipped text model. docs/text-models.md explains the settings and where the data goes.
kind: text
name: words
description: The first ten layers of e5-small-v2, fine-tuned for the valence of English.
licence: Apache-2.0. The encoder's weights are Microsoft's, under the MIT licence.

encoder:
  source: intfloat/e5-small-v2
  revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
  layers: 10
  frozen_layers: 3
  small_table: true

# Confidence is fitted only to lines with a graded valence, as an emotion's name is no rating.
texts:
  - path: text/goemotions/train.tsv
    reader: goemotions
    credit: "GoEmotions: Demszky et al. 2020, CC BY 4.0"
    passes: 0.9
    neutral_passes: 0.2
    calibrate: false
  - path: text/xed/en-annotated.tsv
    reader: xed
    credit: "XED: Öhman et al. 2020, CC BY 4.0"
    passes: 0.45
    neutral_passes: 0.2
    calibrate: false
  - path: text/xed/neu_en.txt
    reader: xed
    credit: "XED: Öhman et al. 2020, CC BY 4.0"
    passes: 0.15
    calibrate: false
  - path: text/brighter/train/eng.csv
    reader: brighter
    credit: "BRIGHTER: SemEval-2025 task 11, CC BY 4.0"
    passes: 1.5
    calibrate: false
  - path: ./words/dialogue.csv
    credit: &own Model-written and model-labelled for this project, Apache-2.0
    derived: true
    passes: 5
  - path: ./words/written.csv
    credit: *own
    derived: true
    passes: 7
  - path: ./words/negation.csv
    credit: *own
    derived: true
    passes: 5
  - path: ./words/requests.csv
    credit: *own
    derived: true
    passes: 5
    scale: -1..1
    calibrate: false
  - path: ./words/vocabulary.csv
    credit: *own
    derived: true
    passes: 4
    calibrate: false

other_languages:
  - text/brighter/train/chn.csv
  - text/brighter/train/deu.csv
  - text/brighter/train/esp.csv
  - text/brighter/train/ptbr.csv
  - text/brighter/train/rus.csv

fitting:
  learning_rate: 1.2e-4
  batch_size: 32
