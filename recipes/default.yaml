# The default model. docs/training.md explains each setting and where the data goes.
name: default
description: The first two layers of whisper-base's encoder, under three small LSTM networks.
licence: Apache-2.0. The encoder's weights are OpenAI's, under the MIT licence.

corpora:
  - path: crema-d
    dev_speakers: [1004, 1011, 1021, 1031, 1041, 1047, 1061, 1062, 1077, 1082]
    test_speakers: [1010, 1019, 1029, 1035, 1048, 1054, 1067, 1074, 1086]
  - path: emodb
    weight: 3
    copies: 6
    leave_out: true
    dev_speakers: []
    test_speakers: [13, 15]
  - path: banglaser
    weight: 2.2
    dev_speakers: [05, 06, 21, 22]
    test_speakers: [09, 10, 25, 26]
  - path: indowave
    weight: 2.5
    copies: 3
    leave_out: true
    dev_speakers: []
    test_speakers: []
  - path: readers
    weight: 1.3
    options:
      credit: "speechocean762: Zhang et al. 2021. Free for commercial use"
    dev_speakers: []
    test_speakers: [
      0001, 0006, 0026, 0036, 0056, 0096, 0111, 0131, 0306, 0461, 0736, 0811, 0981, 1046,
      1061, 1076, 1156, 1181, 1186, 1336, 1501, 2016, 2031, 2036, 2061, 2116, 2236, 2251,
      2441, 2451, 2621, 2981, 3021, 3046, 3631, 3636, 5401, 5406, 5551, 6121, 6401, 7001,
      7551, 8581, 9101, 9556, 9601, 9606, 9611, 9616, 9626, 9631, 9646
    ]
  - path: meetings
    options:
      credit: "Meetings: pyannote-audio's test data, MIT, apparently from the AMI corpus, CC BY 4.0"
    weight: 8
    copies: 5
    dev_speakers: []
    test_speakers: [FEE087, FEE088, FEO070, FEO072, MEE009, MEE012, MEE071, MEE073, MEE075, MEE076, MEE089, MEO074, MEO086]

extractor: whisper
encoder:
  source: openai/whisper-base
  layers: [1, 2]
  stride: 2
fine_tuning:
  steps: 1300
  teacher:
    source: openai/whisper-small
    layers: [4, 6, 8]
segments:
  length: 3
augmentation:
  copies: 1
  speed: 0.7
  high_voice: 0.14
  whispering: 0.03
  overlap: 0.06
  faint_talk: 0.15
  room: 0.45
  with_music: 0.08
  noise: 0.5
  clipping: 0.08
  band_limit: 0.12
  codec: 0.08
  not_speech: 0.06
  long_turn: 0.5
  noises: [noise/boat.opus, noise/city.opus, noise/coffee-shop.opus, noise/fireplace.opus]
  music: [noise/music-jazz.opus, noise/music-strings.opus]
  rooms: [rooms/*_bathroom*, rooms/*_booth*, rooms/*_corridor*, rooms/*_lecture*, rooms/*_stairway*]
  sounds: ["sounds/*/[1-4]*"]
emotion_weights: {happiness: 2.2, surprise: 2.5, neutral: 1.5, disgust: 0.6, fear: 0.7}
selection: none
corpus_directions: 3
network:
  projection: 128
  cells: [64]
  shortcut: true
  spread_from_means: true
  dropout: 0.2
  ridge: 4
  residual: 0.5
fitting:
  networks: 3
  input_noise: 0.5
  batch_size: 16
  max_epochs: 6
  patience: 3
rescale: true
