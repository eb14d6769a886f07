format_version: 1
name: default
description: The first two layers of whisper-base's encoder, under three small LSTM
  networks.
licence: Apache-2.0. The encoder's weights are OpenAI's, under the MIT licence.
extractor:
  name: whisper
  options: {}
segments: {step: 1.0, length: 3.0}
estimator:
  name: lstm
  options: {}
dimensions:
  activation:
    derived: false
    has_spread: true
    calibration:
      intercept: 1.8222
      weights: {disagreement: 0.0, spread: -4.6019, value: -0.7204, extremity: 1.4256,
        novelty: -0.7, shortness: -1.5, noise: 0.0, reverberation: 0.0, narrow_band: -0.1636,
        clipping: 0.0, high_voice: -0.0567, whispering: 0.0, other_talk: 0.0, music: -0.0403,
        not_speech: -4.004}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 9301 segments: emodb left out'
  expectation:
    derived: true
    has_spread: true
    calibration:
      intercept: 1.3928
      weights: {disagreement: 0.0, spread: -5.2502, value: 2.9523, extremity: -3.7719,
        novelty: -0.7, shortness: -1.5, noise: -0.0326, reverberation: 0.0, narrow_band: 0.0,
        clipping: -0.4879, high_voice: 0.0, whispering: 0.0, other_talk: -0.3435,
        music: 0.0, not_speech: -4.0172}
      ceiling: 0.507
      fitted_on: 'derived labels of 12963 segments: emodb left out, indowave left
        out'
  intensity:
    derived: false
    has_spread: true
    calibration:
      intercept: 1.6963
      weights: {disagreement: 0.0, spread: -3.3142, value: -1.3466, extremity: 0.5911,
        novelty: -0.7, shortness: -1.5, noise: -0.445, reverberation: 0.0, narrow_band: -0.2096,
        clipping: -0.4517, high_voice: -0.5174, whispering: -1.2047, other_talk: -0.871,
        music: -0.5853, not_speech: -3.9215}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 3701 segments: dev speakers'
  power:
    derived: true
    has_spread: true
    calibration:
      intercept: 0.7336
      weights: {disagreement: 0.0, spread: -4.29, value: 1.275, extremity: 0.7928,
        novelty: -0.7, shortness: -1.5, noise: -0.0068, reverberation: 0.0, narrow_band: 0.0,
        clipping: -0.8572, high_voice: -0.4544, whispering: 0.0, other_talk: -0.3563,
        music: -0.4733, not_speech: -4.1}
      ceiling: 0.507
      fitted_on: 'derived labels of 12963 segments: emodb left out, indowave left
        out'
  valence:
    derived: false
    has_spread: true
    calibration:
      intercept: 4.567
      weights: {disagreement: -0.6487, spread: -16.6027, value: 0.999, extremity: 2.7582,
        novelty: -0.7, shortness: -1.5, noise: -0.166, reverberation: -0.2027, narrow_band: -0.0392,
        clipping: -0.0718, high_voice: 0.0, whispering: -0.3859, other_talk: -0.6651,
        music: -0.3379, not_speech: -3.95}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 9301 segments: emodb left out'
labels:
  classes:
    angry:
      intercept: -1.0052
      weights: {activation: 2.5932, expectation: -0.076, intensity: 0.4371, power: 3.2862,
        valence: -2.3543}
    happy:
      intercept: 0.9601
      weights: {activation: 0.6042, expectation: 0.2671, intensity: 0.2796, power: 0.4201,
        valence: 2.1787}
    neutral:
      intercept: 0.4499
      weights: {activation: -2.5781, expectation: 0.8423, intensity: -1.0237, power: 0.2972,
        valence: 0.622}
    other:
      intercept: -0.546
      weights: {activation: 0.6228, expectation: 0.0306, intensity: -0.2337, power: -0.9123,
        valence: -1.5806}
    sad:
      intercept: 0.3864
      weights: {activation: -3.0437, expectation: 0.1795, intensity: 0.0211, power: -1.3148,
        valence: 0.5578}
    surprised:
      intercept: -0.2452
      weights: {activation: 1.8015, expectation: -1.2434, intensity: 0.5196, power: -1.7763,
        valence: 0.5764}
  least_probability: 0.53
  least_confidence: 0.367
  fitted_on: '1832 clips: crema-d, emodb left out, banglaser, unrated, meetings'
training_data:
- name: crema-d
  credit: 'CREMA-D: Cao et al. 2014. Open Database License 1.0'
  clips: 6536
  train_speakers: ['1001', '1002', '1003', '1005', '1007', '1008', '1009', '1012',
    '1013', '1015', '1016', '1017', '1018', '1022', '1023', '1024', '1025', '1026',
    '1028', '1030', '1032', '1033', '1034', '1036', '1037', '1038', '1040', '1042',
    '1044', '1045', '1046', '1049', '1050', '1052', '1053', '1055', '1057', '1058',
    '1059', '1060', '1063', '1064', '1065', '1066', '1069', '1070', '1071', '1072',
    '1073', '1076', '1078', '1079', '1080', '1081', '1083', '1084', '1087', '1088',
    '1089', '1090', '1091']
  dev_speakers: ['1004', '1011', '1021', '1031', '1041', '1047', '1061', '1062', '1077',
    '1082']
  test_speakers: ['1010', '1019', '1029', '1035', '1048', '1054', '1067', '1074',
    '1086']
- name: emodb
  credit: 'EmoDB: audio by Burkhardt et al. 2005, CC0. Ratings by Sievers, Lee, Haslett
    and Wheatley, BSD'
  clips: 535
  train_speakers: ['03', 08, 09, '10', '11', '12', '14', '16']
  dev_speakers: []
  test_speakers: ['13', '15']
- name: banglaser
  credit: 'BanglaSER: Das et al. 2022, doi:10.1016/j.dib.2022.108091. CC BY 4.0'
  clips: 1466
  train_speakers: ['01', '02', '03', '04', '07', 08, '11', '12', '13', '14', '15',
    '16', '17', '18', '19', '20', '23', '24', '27', '28', '29', '30', '31', '32',
    '33', '34']
  dev_speakers: ['05', '06', '21', '22']
  test_speakers: [09, '10', '25', '26']
- name: indowave
  credit: 'IndoWaveSentiment: Bustamin et al. 2024, doi:10.17632/j9ytfdzy27.1. CC
    BY 4.0'
  clips: 300
  train_speakers: ['01', '02', '03', '04', '05', '06', '07', 08, 09, '10']
  dev_speakers: []
  test_speakers: []
- name: unrated
  credit: 'speechocean762: Zhang et al. 2021. Free for commercial use'
  clips: 1854
  train_speakers: ['0003', '0024', '0044', 0048, 0049, '0053', '0054', 0092, 0093,
    0094, '0103', '0104', '0112', '0113', '0114', '0122', '0133', 0149, '0157', '0457',
    0482, '0563', '0567', 0594, 0739, 0813, '1012', '1027', '1029', '1033', '1037',
    '1039', '1042', '1044', '1064', '1092', '1099', '1109', '1197', '1203', '1228',
    '1292', '1293', '1309', '1334', '1362', '1372', '1404', '1407', '1408', '1418',
    '1419', '1422', '1439', '1447', '1469', '1502', '1503', '2002', '2007', '2014',
    '2022', '2027', '2034', '2059', '2089', '2112', '2129', '2168', '2179', '2208',
    '2242', '2244', '2252', '2282', '2327', '2402', '2427', '2438', '2448', '2488',
    '2538', '2799', '2892', '2897', '2917', '2937', '3002', '3007', '3012', '3014',
    '3023', '3027', '3049', '3068', '3083', '3088', '3208', '3214', '3412', '3423',
    '3837', '5017', '5029', '5039', '5072', '5218', '5408', '5414', '5418', '5424',
    '5428', '5432', '5547', '6048', '6067', '6099', '6504', '6902', '6912', '8002',
    '8057', '8063', '8068', '8153', '8584', '9034', '9088', '9107', '9118', '9553',
    '9558', '9604', '9607', '9608', '9609', '9612', '9613', '9614', '9617', '9618',
    '9619', '9622', '9623', '9624', '9628', '9629', '9633', '9634', '9639', '9643',
    '9647', '9649']
  dev_speakers: []
  test_speakers: ['0001', '0006', '0026', '0036', '0056', 0096, '0111', '0131', '0306',
    '0461', '0736', 0811, 0981, '1046', '1061', '1076', '1156', '1181', '1186', '1336',
    '1501', '2016', '2031', '2036', '2061', '2116', '2236', '2251', '2441', '2451',
    '2621', '2981', '3021', '3046', '3631', '3636', '5401', '5406', '5551', '6121',
    '6401', '7001', '7551', '8581', '9101', '9556', '9601', '9606', '9611', '9616',
    '9626', '9631', '9646']
- name: meetings
  credit: 'Meetings: pyannote-audio''s test data, MIT, apparently from the AMI corpus,
    CC BY 4.0'
  clips: 100
  train_speakers: [FEE078, FEE083, FEE085, FEO065, FEO066, MEE067, MEE068, MEE094,
    MEE095, MEO082, MÉO069]
  dev_speakers: []
  test_speakers: [FEE087, FEE088, FEO070, FEO072, MEE009, MEE012, MEE071, MEE073,
    MEE075, MEE076, MEE089, MEO074, MEO086]
scores:
  crema-d, test speakers:
    activation: {labels: derived, clips: 732, coverage: 0.9986, r: 0.7753, ccc: 0.7011,
      mse: 0.0886, spread_r: 0.3927, auc: 0.9027, confidence: 0.6218, hit_rate: 0.5732,
      scale: 1.5776, confidence_auc: 0.3248}
    expectation: {labels: derived, clips: 732, coverage: 0.9986, r: 0.503, ccc: 0.3773,
      mse: 0.0524, spread_r: 0.4396, confidence: 0.3968, hit_rate: 0.7059, scale: 1.7101,
      confidence_auc: 0.717}
    intensity: {labels: rated, clips: 732, coverage: 0.9986, r: 0.8083, ccc: 0.806,
      mse: 0.0755, spread_r: 0.3691, auc: 0.9213, confidence: 0.6132, hit_rate: 0.6703,
      scale: 1.065, confidence_auc: 0.6189}
    power: {labels: derived, clips: 732, coverage: 0.9986, r: 0.7064, ccc: 0.6441,
      mse: 0.1392, spread_r: 0.4568, auc: 0.952, confidence: 0.3392, hit_rate: 0.4802,
      scale: 1.5469, confidence_auc: 0.5353}
    valence: {labels: derived, clips: 732, coverage: 0.9986, r: 0.6736, ccc: 0.5898,
      mse: 0.1134, spread_r: 0.3604, auc: 0.8973, confidence: 0.6593, hit_rate: 0.4802,
      scale: 1.5244, confidence_auc: 0.3085}
  emodb, test speakers:
    activation: {labels: rated, clips: 117, coverage: 1.0, r: 0.9325, ccc: 0.8874,
      mse: 0.0598, spread_r: 0.2735, auc: 0.9754, confidence: 0.6899, hit_rate: 0.7009,
      scale: 1.334, confidence_auc: 0.3617}
    expectation: {labels: derived, clips: 117, coverage: 1.0, r: 0.6815, ccc: 0.4641,
      mse: 0.1061, confidence: 0.4009, hit_rate: 0.4615, scale: 1.2529, confidence_auc: 0.627}
    intensity: {labels: none, clips: 117, coverage: 1.0, auc: 0.9987}
    power: {labels: derived, clips: 117, coverage: 1.0, r: 0.7864, ccc: 0.7316, mse: 0.1586,
      auc: 0.9983, confidence: 0.3573, hit_rate: 0.4957, scale: 1.4548, confidence_auc: 0.6451}
    valence: {labels: rated, clips: 117, coverage: 1.0, r: 0.7912, ccc: 0.7078, mse: 0.0725,
      spread_r: 0.305, auc: 0.9829, confidence: 0.5759, hit_rate: 0.6068, scale: 1.0163,
      confidence_auc: 0.4069}
  emodb left out:
    activation: {labels: rated, clips: 535, coverage: 1.0, r: 0.908, ccc: 0.871, mse: 0.0589,
      spread_r: -0.0802, auc: 0.9894, confidence: 0.6511, hit_rate: 0.6822, scale: 1.1127,
      confidence_auc: 0.5592}
    expectation: {labels: derived, clips: 535, coverage: 1.0, r: 0.4659, ccc: 0.3828,
      mse: 0.1341, confidence: 0.3368, hit_rate: 0.4841, scale: 1.7258, confidence_auc: 0.7514}
    intensity: {labels: none, clips: 535, coverage: 1.0, auc: 0.9817}
    power: {labels: derived, clips: 535, coverage: 1.0, r: 0.8346, ccc: 0.7247, mse: 0.0889,
      auc: 0.9986, confidence: 0.3944, hit_rate: 0.7364, scale: 0.664, confidence_auc: 0.7827}
    valence: {labels: rated, clips: 535, coverage: 1.0, r: 0.5368, ccc: 0.3917, mse: 0.1161,
      spread_r: 0.4217, auc: 0.9111, confidence: 0.5436, hit_rate: 0.5383, scale: 0.6711,
      confidence_auc: 0.7443}
  emodb left out, test speakers:
    activation: {labels: rated, clips: 117, coverage: 1.0, r: 0.9175, ccc: 0.8727,
      mse: 0.0575, spread_r: -0.0518, auc: 0.9741, confidence: 0.6503, hit_rate: 0.6752,
      scale: 1.1319, confidence_auc: 0.6502}
    expectation: {labels: derived, clips: 117, coverage: 1.0, r: 0.5325, ccc: 0.4463,
      mse: 0.1194, confidence: 0.3443, hit_rate: 0.4701, scale: 1.68, confidence_auc: 0.7041}
    intensity: {labels: none, clips: 117, coverage: 1.0, auc: 0.9949}
    power: {labels: derived, clips: 117, coverage: 1.0, r: 0.7936, ccc: 0.7165, mse: 0.0861,
      auc: 0.9933, confidence: 0.3981, hit_rate: 0.7778, scale: 0.7251, confidence_auc: 0.78}
    valence: {labels: rated, clips: 117, coverage: 1.0, r: 0.642, ccc: 0.4727, mse: 0.1024,
      spread_r: 0.3748, auc: 0.9647, confidence: 0.5501, hit_rate: 0.5556, scale: 0.6542,
      confidence_auc: 0.7101}
  emodb left out, women:
    activation: {labels: rated, clips: 302, coverage: 1.0, r: 0.8961, ccc: 0.8529,
      mse: 0.0706, spread_r: -0.0734, auc: 0.9882, confidence: 0.649, hit_rate: 0.6358,
      scale: 1.0845, confidence_auc: 0.5698}
    expectation: {labels: derived, clips: 302, coverage: 1.0, r: 0.4564, ccc: 0.354,
      mse: 0.1323, confidence: 0.3257, hit_rate: 0.5232, scale: 1.6094, confidence_auc: 0.7517}
    intensity: {labels: none, clips: 302, coverage: 1.0, auc: 0.9823}
    power: {labels: derived, clips: 302, coverage: 1.0, r: 0.8643, ccc: 0.7917, mse: 0.066,
      auc: 0.9996, confidence: 0.3885, hit_rate: 0.7682, scale: 0.7224, confidence_auc: 0.7742}
    valence: {labels: rated, clips: 302, coverage: 1.0, r: 0.5466, ccc: 0.3589, mse: 0.1443,
      spread_r: 0.4721, auc: 0.9066, confidence: 0.5338, hit_rate: 0.4669, scale: 0.668,
      confidence_auc: 0.7456}
  emodb left out, men:
    activation: {labels: rated, clips: 233, coverage: 1.0, r: 0.9292, ccc: 0.8974,
      mse: 0.0437, spread_r: -0.1153, auc: 0.9916, confidence: 0.6538, hit_rate: 0.7425,
      scale: 1.1584, confidence_auc: 0.5402}
    expectation: {labels: derived, clips: 233, coverage: 1.0, r: 0.4898, ccc: 0.4143,
      mse: 0.1365, confidence: 0.3512, hit_rate: 0.4335, scale: 1.7986, confidence_auc: 0.7633}
    intensity: {labels: none, clips: 233, coverage: 1.0, auc: 0.9905}
    power: {labels: derived, clips: 233, coverage: 1.0, r: 0.8157, ccc: 0.6427, mse: 0.1186,
      auc: 0.997, confidence: 0.402, hit_rate: 0.6953, scale: 0.5829, confidence_auc: 0.8098}
    valence: {labels: rated, clips: 233, coverage: 1.0, r: 0.5752, ccc: 0.4725, mse: 0.0795,
      spread_r: 0.3597, auc: 0.9214, confidence: 0.5563, hit_rate: 0.6309, scale: 0.673,
      confidence_auc: 0.7436}
  banglaser, test speakers:
    activation: {labels: derived, clips: 180, coverage: 0.9944, r: 0.8323, ccc: 0.8147,
      mse: 0.0801, auc: 0.9886, confidence: 0.6148, hit_rate: 0.648, scale: 1.0356,
      confidence_auc: 0.428}
    expectation: {labels: derived, clips: 180, coverage: 0.9944, r: 0.6564, ccc: 0.6397,
      mse: 0.1344, auc: 0.9186, confidence: 0.2738, hit_rate: 0.6034, scale: 1.1521,
      confidence_auc: 0.6776}
    intensity: {labels: none, clips: 180, coverage: 0.9944, auc: 0.9357}
    power: {labels: derived, clips: 180, coverage: 0.9944, r: 0.8104, ccc: 0.7694,
      mse: 0.0815, auc: 0.9944, confidence: 0.3076, hit_rate: 0.6425, scale: 1.0195,
      confidence_auc: 0.608}
    valence: {labels: derived, clips: 180, coverage: 0.9944, r: 0.6932, ccc: 0.6891,
      mse: 0.1203, auc: 0.9742, confidence: 0.6238, hit_rate: 0.5866, scale: 1.0548,
      confidence_auc: 0.539}
  indowave left out:
    activation: {labels: derived, clips: 300, coverage: 1.0, r: 0.615, ccc: 0.4854,
      mse: 0.1537, auc: 0.9774, confidence: 0.6046, hit_rate: 0.5867, scale: 0.7791,
      confidence_auc: 0.6462}
    expectation: {labels: derived, clips: 300, coverage: 1.0, r: 0.4836, ccc: 0.3352,
      mse: 0.1198, auc: 0.7819, confidence: 0.4343, hit_rate: 0.64, scale: 0.4358,
      confidence_auc: 0.6995}
    intensity: {labels: none, clips: 300, coverage: 1.0, auc: 0.9656}
    power: {labels: derived, clips: 300, coverage: 1.0, r: 0.2833, ccc: 0.2615, mse: 0.1601,
      confidence: 0.3856, hit_rate: 0.4133, scale: 1.1393, confidence_auc: 0.5362}
    valence: {labels: derived, clips: 300, coverage: 1.0, r: -0.0013, ccc: -0.0011,
      mse: 0.2722, auc: 0.5383, confidence: 0.5512, hit_rate: 0.3133, scale: 0.6936,
      confidence_auc: 0.4426}
  indowave left out, women:
    activation: {labels: derived, clips: 150, coverage: 1.0, r: 0.6935, ccc: 0.5597,
      mse: 0.1338, auc: 0.9939, confidence: 0.6015, hit_rate: 0.58, scale: 0.8106,
      confidence_auc: 0.6429}
    expectation: {labels: derived, clips: 150, coverage: 1.0, r: 0.5688, ccc: 0.424,
      mse: 0.1001, auc: 0.8264, confidence: 0.3956, hit_rate: 0.6267, scale: 0.4518,
      confidence_auc: 0.8009}
    intensity: {labels: none, clips: 150, coverage: 1.0, auc: 0.9878}
    power: {labels: derived, clips: 150, coverage: 1.0, r: 0.3579, ccc: 0.3542, mse: 0.1233,
      confidence: 0.3528, hit_rate: 0.3933, scale: 1.0755, confidence_auc: 0.6179}
    valence: {labels: derived, clips: 150, coverage: 1.0, r: 0.065, ccc: 0.0559, mse: 0.2507,
      auc: 0.5456, confidence: 0.529, hit_rate: 0.2867, scale: 0.6854, confidence_auc: 0.466}
  indowave left out, men:
    activation: {labels: derived, clips: 150, coverage: 1.0, r: 0.5311, ccc: 0.4085,
      mse: 0.1736, auc: 0.9575, confidence: 0.6077, hit_rate: 0.5933, scale: 0.746,
      confidence_auc: 0.6526}
    expectation: {labels: derived, clips: 150, coverage: 1.0, r: 0.4794, ccc: 0.2526,
      mse: 0.1396, auc: 0.8186, confidence: 0.4729, hit_rate: 0.6533, scale: 0.3432,
      confidence_auc: 0.6066}
    intensity: {labels: none, clips: 150, coverage: 1.0, auc: 0.9425}
    power: {labels: derived, clips: 150, coverage: 1.0, r: 0.2304, ccc: 0.1886, mse: 0.1969,
      confidence: 0.4184, hit_rate: 0.4333, scale: 1.1311, confidence_auc: 0.427}
    valence: {labels: derived, clips: 150, coverage: 1.0, r: -0.0661, ccc: -0.0554,
      mse: 0.2937, auc: 0.525, confidence: 0.5735, hit_rate: 0.34, scale: 0.6999,
      confidence_auc: 0.4163}
  meetings, test speakers:
    activation: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1409,
      confidence: 0.5966, hit_rate: 0.4, confidence_auc: 0.2627}
    expectation: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1078,
      confidence: 0.3473, hit_rate: 0.5167, confidence_auc: 0.6774}
    power: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1055, confidence: 0.2678,
      hit_rate: 0.4667, confidence_auc: 0.5424}
    valence: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1644, confidence: 0.5748,
      hit_rate: 0.4667, confidence_auc: 0.2578}
recipe:
  format_version: 1
  seed: 0
  corpora:
  - {path: crema-d, weight: 1.0, leave_out: false}
  - {path: emodb, weight: 3.0, copies: 6, leave_out: true}
  - {path: banglaser, weight: 2.2, leave_out: false}
  - {path: indowave, weight: 2.5, copies: 3, leave_out: true}
  - {path: readers, weight: 1.3, leave_out: false}
  - {path: meetings, weight: 8.0, copies: 5, leave_out: false}
  encoder:
    source: whisper-base
    revision: e37978b90ca9030d5170a5c07aadb050351a65bb
    layers: [1, 2]
    stride: 2
  fine_tuning:
    steps: 1300
    batch_size: 24
    learning_rate: 0.0003
    teacher:
      source: whisper-small
      revision: 973afd24965f72e36ca33b3055d56a652f456b4d
      layers: [4, 6, 8]
      share: 0.8
  augmentation:
    copies: 1
    speed: 0.7
    overlap: 0.06
    room: 0.45
    noise: 0.5
    colour: 0.6
    band_limit: 0.12
    gain: 1.0
    codec: 0.08
    high_voice: 0.14
    whispering: 0.03
    faint_talk: 0.15
    with_music: 0.08
    clipping: 0.08
    not_speech: 0.06
    long_turn: 0.5
    noises: [boat.opus, city.opus, coffee-shop.opus, fireplace.opus]
    music: [music-jazz.opus, music-strings.opus]
    rooms: ['*_bathroom*', '*_booth*', '*_corridor*', '*_lecture*', '*_stairway*']
    sounds: ['[1-4]*']
  targets:
    dimensions: [activation, expectation, intensity, power, valence]
    spread: true
  selection: none
  corpus_directions: 0
  emotion_weights: {happiness: 2.2, surprise: 2.5, neutral: 1.5, disgust: 0.6, fear: 0.7}
  network:
    projection: 128
    cells: [64]
    shortcut: true
    bound: 0.0
    spread_from_means: true
    dropout: 0.2
    ridge: 2.0
    residual: 0.5
  fitting: {networks: 3, max_epochs: 6, patience: 3, input_noise: 0.5, learning_rate: 0.002,
    weight_decay: 0.05, batch_size: 16, clips_in_sequence: 4, averaged_epochs: 2}
  rescale: true
checksums: {estimator.onnx: b817c739f33d4f3d61959029d477f184ffb80a3fa74cefccf7b341a6c8154c8a,
  extractor.onnx: 3af93dff18cdeb5f16068af24419336a2a05878a5abbf463733cdde570b79f9d}
