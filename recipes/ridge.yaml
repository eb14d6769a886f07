# The floor: a ridge regression on the pretrained encoder's features. It is not shipped.
name: ridge
description: A ridge regression on the first two layers of whisper-base's encoder, as pretrained.

corpora:
  - path: crema-d
    dev_speakers: [1004, 1011, 1021, 1031, 1041, 1047, 1061, 1062, 1077, 1082]
    test_speakers: [1010, 1019, 1029, 1035, 1048, 1054, 1067, 1074, 1086]
  - path: emodb
    weight: 3
    leave_out: true
    dev_speakers: []
    test_speakers: [13, 15]
  - path: banglaser
    weight: 2.2
    dev_speakers: [05, 06, 21, 22]
    test_speakers: [09, 10, 25, 26]
  - path: indowave
    weight: 2.5
    dev_speakers: []
    test_speakers: []

extractor: whisper
selection: none
# With no residual, the network gives only the spreads.
network:
  projection: 16
  cells: [8]
  spread_from_means: true
  ridge: 1
  residual: 0
fitting:
  networks: 1
  max_epochs: 2
  learning_rate: 0.01
