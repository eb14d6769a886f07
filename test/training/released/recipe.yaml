# The settings of format version 1, as the first release read them. Never change this file.
format_version: 1
name: released
description: Made with the first release, from the tests' made-up corpus.
licence: Apache-2.0.
seed: 3
corpora:
  - path: corpus
    reader: emodb
    options: {}
    weight: 2
    leave_out: false
    dev_speakers: [10]
    test_speakers: [11]
extractor: {name: loudness, options: {}}
segments: {step: 0.5, length: 4}
augmentation:
  copies: 1
  speed: 0.4
  overlap: 0.1
  room: 0
  noise: 0.5
  colour: 0.5
  band_limit: 0.1
  gain: 0
  codec: 0
  noises: [corpus/wav/03a01Na.wav]
targets: {dimensions: [activation, valence], spread: false}
normalisation: m+n_all
selection: floating
select_for: all
corpus_directions: 1
emotion_weights: {happiness: 2}
network:
  kind: rnn
  bidirectional: false
  projection: 3
  cells: [3, 2]
  shortcut: true
  bound: 0.9
  spread_from_means: true
  dropout: 0.1
fitting:
  networks: 2
  max_epochs: 3
  patience: 2
  input_noise: 0.1
  learning_rate: 0.05
  weight_decay: 0
  batch_size: 4
  clips_in_sequence: 2
  optimiser: bptt
  loss: squared
  stop_on: correlation
  averaged_epochs: 1
