format_version: 1
name: words
description: The first ten layers of e5-small-v2, fine-tuned for the valence of English.
licence: Apache-2.0. The encoder's weights are Microsoft's, under the MIT licence.
derived: true
window: 64
calibration:
  intercept: 1.9583
  weights:
    value: -1.0234
    extremity: 2.1309
  ceiling: 0.927
  fitted_on: 189 left-out lines
training_data:
- name: text/goemotions/train.tsv
  credit: 'GoEmotions: Demszky et al. 2020, CC BY 4.0'
  lines: 42527
- name: text/xed/en-annotated.tsv
  credit: 'XED: Öhman et al. 2020, CC BY 4.0'
  lines: 17001
- name: text/xed/neu_en.txt
  credit: 'XED: Öhman et al. 2020, CC BY 4.0'
  lines: 8330
- name: text/brighter/train/eng.csv
  credit: 'BRIGHTER: SemEval-2025 task 11, CC BY 4.0'
  lines: 2471
- name: ./words/dialogue.csv
  credit: Model-written and model-labelled for this project, Apache-2.0
  lines: 1002
- name: ./words/written.csv
  credit: Model-written and model-labelled for this project, Apache-2.0
  lines: 476
- name: ./words/negation.csv
  credit: Model-written and model-labelled for this project, Apache-2.0
  lines: 223
- name: ./words/requests.csv
  credit: Model-written and model-labelled for this project, Apache-2.0
  lines: 170
- name: ./words/vocabulary.csv
  credit: Model-written and model-labelled for this project, Apache-2.0
  lines: 492
scores:
  text/goemotions/train.tsv:
    lines: 312
    r: 0.76
    ccc: 0.756
    mse: 0.049
    hit_rate: 0.782
  text/xed/en-annotated.tsv:
    lines: 336
    r: 0.742
    ccc: 0.726
    mse: 0.044
    hit_rate: 0.771
  text/xed/neu_en.txt:
    lines: 305
    r: .nan
    ccc: 0.0
    mse: 0.029
    hit_rate: 0.839
  text/brighter/train/eng.csv:
    lines: 274
    r: 0.731
    ccc: 0.686
    mse: 0.07
    hit_rate: 0.708
  ./words/dialogue.csv:
    lines: 111
    r: 0.874
    ccc: 0.863
    mse: 0.034
    hit_rate: 0.91
  ./words/written.csv:
    lines: 53
    r: 0.94
    ccc: 0.939
    mse: 0.008
    hit_rate: 0.981
  ./words/negation.csv:
    lines: 25
    r: 0.949
    ccc: 0.939
    mse: 0.011
    hit_rate: 0.92
  ./words/requests.csv:
    lines: 19
    r: .nan
    ccc: 0.0
    mse: 0.012
    hit_rate: 0.895
  ./words/vocabulary.csv:
    lines: 55
    r: 0.974
    ccc: 0.971
    mse: 0.008
    hit_rate: 1.0
recipe:
  kind: text
  format_version: '1'
  encoder:
    source: intfloat/e5-small-v2
    revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
    layers: 10
    frozen_layers: 3
    small_table: true
  texts:
  - path: text/goemotions/train.tsv
    reader: goemotions
    scale: null
    credit: 'GoEmotions: Demszky et al. 2020, CC BY 4.0'
    derived: false
    passes: 0.9
    neutral_passes: 0.2
    calibrate: false
  - path: text/xed/en-annotated.tsv
    reader: xed
    scale: null
    credit: 'XED: Öhman et al. 2020, CC BY 4.0'
    derived: false
    passes: 0.45
    neutral_passes: 0.2
    calibrate: false
  - path: text/xed/neu_en.txt
    reader: xed
    scale: null
    credit: 'XED: Öhman et al. 2020, CC BY 4.0'
    derived: false
    passes: 0.15
    neutral_passes: null
    calibrate: false
  - path: text/brighter/train/eng.csv
    reader: brighter
    scale: null
    credit: 'BRIGHTER: SemEval-2025 task 11, CC BY 4.0'
    derived: false
    passes: 1.5
    neutral_passes: null
    calibrate: false
  - path: ./words/dialogue.csv
    reader: table
    scale: null
    credit: Model-written and model-labelled for this project, Apache-2.0
    derived: true
    passes: 5.0
    neutral_passes: null
    calibrate: true
  - path: ./words/written.csv
    reader: table
    scale: null
    credit: Model-written and model-labelled for this project, Apache-2.0
    derived: true
    passes: 7.0
    neutral_passes: null
    calibrate: true
  - path: ./words/negation.csv
    reader: table
    scale: null
    credit: Model-written and model-labelled for this project, Apache-2.0
    derived: true
    passes: 5.0
    neutral_passes: null
    calibrate: true
  - path: ./words/requests.csv
    reader: table
    scale: -1..1
    credit: Model-written and model-labelled for this project, Apache-2.0
    derived: true
    passes: 5.0
    neutral_passes: null
    calibrate: false
  - path: ./words/vocabulary.csv
    reader: table
    scale: null
    credit: Model-written and model-labelled for this project, Apache-2.0
    derived: true
    passes: 4.0
    neutral_passes: null
    calibrate: false
  other_languages:
  - text/brighter/train/chn.csv
  - text/brighter/train/deu.csv
  - text/brighter/train/esp.csv
  - text/brighter/train/ptbr.csv
  - text/brighter/train/rus.csv
  fitting:
    learning_rate: 0.00012
    batch_size: 32
    word_errors: 0.03
  seed: 0
checksums:
  network.onnx: ee5a4d65038b2b59ebeea13b25153847f79cbaec02a306a0d0f1dd07cda142d6
  tokenizer.json: 9114256b104cca80e04367526f03f46aa3c443c2ed174904142a73bbf13b9fbb
