format_version: 1
name: released-adapted
description: The model 'released', adapted.
licence: Apache-2.0.
extractor:
  name: loudness
  options: {}
segments: {step: 0.5, length: 4.0}
estimator:
  name: lstm
  options: {}
dimensions:
  activation:
    derived: false
    has_spread: false
    calibration:
      intercept: 0.708
      weights: {disagreement: -1.6665, disturbance: -2.338, spread: 0.0, value: 0.548,
        extremity: -1.8427, novelty: -0.7, shortness: -1.5}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 68 segments: dev speakers'
  valence:
    derived: false
    has_spread: true
    calibration:
      intercept: 0.378
      weights: {disagreement: 0.0, disturbance: -0.5, spread: -0.205, value: -1.8142,
        extremity: -1.2294, novelty: -0.7, shortness: -1.5}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 120 segments: table with speakers left out'
training_data:
- name: emodb
  credit: 'EmoDB: audio by Burkhardt et al. 2005, CC0. Ratings by Sievers, Lee, Haslett
    and Wheatley, BSD'
  clips: 50
  train_speakers: ['03', 08, 09]
  dev_speakers: ['10']
  test_speakers: ['11']
- name: table
  credit: ''
  clips: 50
  train_speakers: ['03', 08, 09, '10']
  dev_speakers: []
  test_speakers: ['11']
scores:
  table with speakers left out, before:
    expectation: {clips: 40}
    power: {clips: 40}
    valence: {clips: 40, r: -0.1121, ccc: -0.0252, mse: 0.1834, hit_rate: 0.3}
  table with speakers left out, after:
    expectation: {change: 'tried, not kept', clips: 40, ccc: 0.0, mse: 0.0001, hit_rate: 1.0}
    power: {change: 'tried, not kept', clips: 40, r: -0.0427, ccc: -0.0122, mse: 0.2468,
      hit_rate: 0.25}
    valence: {change: 'tried, not kept', clips: 40, r: -0.0727, ccc: -0.0342, mse: 0.1951,
      hit_rate: 0.325}
  table, test speakers:
    expectation: {labels: rated, clips: 10, coverage: 0.0}
    power: {labels: rated, clips: 10, coverage: 0.0}
    valence: {labels: rated, clips: 10, coverage: 1.0, r: -0.6077, ccc: -0.1253, mse: 0.1071,
      spread_r: 0.3052, confidence: 0.3573, hit_rate: 0.6}
recipe:
  format_version: 1
  corpora:
  - {path: ratings.csv, weight: 1.0, leave_out: false}
  augmentation:
    copies: 0
    speed: 0.5
    overlap: 0.07
    room: 0.6
    noise: 0.75
    colour: 0.6
    band_limit: 0.2
    gain: 1.0
    codec: 0.15
    noises: []
  emotion_weights: {}
  from:
    name: released
    format_version: 1
    seed: 3
    corpora:
    - {path: corpus, weight: 2.0, leave_out: false}
    augmentation:
      copies: 1
      speed: 0.4
      overlap: 0.1
      room: 0.0
      noise: 0.5
      colour: 0.5
      band_limit: 0.1
      gain: 0.0
      codec: 0.0
      noises: [03a01Na.wav]
    targets:
      dimensions: [activation, valence]
      spread: false
    normalisation: m+n_all
    selection: floating
    select_for: all
    corpus_directions: 1
    emotion_weights: {happiness: 2.0}
    network:
      kind: rnn
      bidirectional: false
      projection: 3
      cells: [3, 2]
      shortcut: true
      bound: 0.9
      spread_from_means: true
      dropout: 0.1
    fitting: {networks: 2, max_epochs: 3, patience: 2, input_noise: 0.1, learning_rate: 0.05,
      weight_decay: 0.0, batch_size: 4, clips_in_sequence: 2, optimiser: bptt, loss: squared,
      stop_on: correlation, averaged_epochs: 1}
    baseline: null
checksums: {estimator.onnx: f77338d55e571e4d19b0cb42cf63ab2ef71fccecad59d98b67ca5932abaa20fb}
