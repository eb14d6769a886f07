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
      intercept: 1.9222
      weights: {disagreement: -5.9506, spread: -5.0008, value: -0.5276, extremity: 1.5813,
        novelty: -0.7, shortness: -1.5, noise: 0.0, reverberation: 0.0, narrow_band: 0.0,
        clipping: 0.0, high_voice: -0.0142, whispering: 0.0, other_talk: 0.0, music: 0.0,
        not_speech: -3.9967}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 9301 segments: emodb left out'
  expectation:
    derived: true
    has_spread: true
    calibration:
      intercept: 1.311
      weights: {disagreement: 0.0, spread: -4.5934, value: 2.6278, extremity: -4.3447,
        novelty: -0.7, shortness: -1.5, noise: 0.0, reverberation: 0.0, narrow_band: 0.0,
        clipping: -0.4246, high_voice: 0.0, whispering: 0.0, other_talk: -0.1901,
        music: 0.0, not_speech: -3.8879}
      ceiling: 0.491
      fitted_on: 'derived labels of 12963 segments: emodb left out, indowave left
        out'
  intensity:
    derived: false
    has_spread: true
    calibration:
      intercept: 1.9052
      weights: {disagreement: 0.0, spread: -3.7362, value: -1.422, extremity: 0.5405,
        novelty: -0.8361, shortness: -1.5, noise: -0.5376, reverberation: 0.0, narrow_band: -0.2049,
        clipping: -0.3895, high_voice: -0.6317, whispering: -1.2659, other_talk: -1.0224,
        music: -0.7309, not_speech: -3.8991}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 3701 segments: dev speakers'
  power:
    derived: true
    has_spread: true
    calibration:
      intercept: 0.5389
      weights: {disagreement: 0.0, spread: -3.7938, value: 1.2027, extremity: 0.7902,
        novelty: -0.7, shortness: -1.5, noise: -0.0275, reverberation: 0.0, narrow_band: 0.0,
        clipping: -0.8174, high_voice: -0.4568, whispering: 0.0, other_talk: -0.2466,
        music: -0.4172, not_speech: -4.033}
      ceiling: 0.491
      fitted_on: 'derived labels of 12963 segments: emodb left out, indowave left
        out'
  valence:
    derived: false
    has_spread: true
    calibration:
      intercept: 4.2872
      weights: {disagreement: 0.0, spread: -16.317, value: 0.4114, extremity: 2.8369,
        novelty: -0.7, shortness: -1.5, noise: -0.2403, reverberation: -0.3926, narrow_band: -0.0239,
        clipping: 0.0, high_voice: 0.0, whispering: -0.2689, other_talk: -0.7866,
        music: -0.4583, not_speech: -3.8466}
      ceiling: 1.0
      fitted_on: 'listeners'' ratings of 9301 segments: emodb left out'
labels:
  classes:
    angry:
      intercept: -0.8805
      weights: {activation: 2.4653, expectation: -0.058, intensity: 0.312, power: 3.349,
        valence: -2.3202}
    happy:
      intercept: 0.7947
      weights: {activation: 0.651, expectation: 0.2685, intensity: 0.2695, power: 0.2931,
        valence: 2.2167}
    neutral:
      intercept: 0.4866
      weights: {activation: -2.7947, expectation: 0.7969, intensity: -0.8799, power: 0.3772,
        valence: 0.6959}
    other:
      intercept: -0.445
      weights: {activation: 0.5124, expectation: 0.04, intensity: -0.2196, power: -0.8334,
        valence: -1.6872}
    sad:
      intercept: 0.4564
      weights: {activation: -2.8121, expectation: 0.2201, intensity: 0.055, power: -1.2319,
        valence: 0.2949}
    surprised:
      intercept: -0.4122
      weights: {activation: 1.9781, expectation: -1.2676, intensity: 0.4631, power: -1.9539,
        valence: 0.7999}
  least_probability: 0.5
  least_confidence: 0.37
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
    activation: {labels: derived, clips: 732, coverage: 0.9986, r: 0.7749, ccc: 0.6943,
      mse: 0.0933, spread_r: 0.3921, auc: 0.9032, confidence: 0.6312, hit_rate: 0.554,
      scale: 1.6108, confidence_auc: 0.306}
    expectation: {labels: derived, clips: 732, coverage: 0.9986, r: 0.4909, ccc: 0.3832,
      mse: 0.0508, spread_r: 0.4442, confidence: 0.3495, hit_rate: 0.7209, scale: 1.7435,
      confidence_auc: 0.8241}
    intensity: {labels: rated, clips: 732, coverage: 0.9986, r: 0.8079, ccc: 0.8057,
      mse: 0.0754, spread_r: 0.3728, auc: 0.9212, confidence: 0.6176, hit_rate: 0.6676,
      scale: 1.0616, confidence_auc: 0.6102}
    power: {labels: derived, clips: 732, coverage: 0.9986, r: 0.7061, ccc: 0.6412,
      mse: 0.142, spread_r: 0.4582, auc: 0.9513, confidence: 0.3243, hit_rate: 0.4747,
      scale: 1.5586, confidence_auc: 0.5675}
    valence: {labels: derived, clips: 732, coverage: 0.9986, r: 0.6613, ccc: 0.5819,
      mse: 0.1255, spread_r: 0.3691, auc: 0.8954, confidence: 0.6306, hit_rate: 0.4528,
      scale: 1.6635, confidence_auc: 0.357}
  emodb, test speakers:
    activation: {labels: rated, clips: 117, coverage: 1.0, r: 0.9239, ccc: 0.8444,
      mse: 0.0898, spread_r: 0.2514, auc: 0.9834, confidence: 0.718, hit_rate: 0.6068,
      scale: 1.3901, confidence_auc: 0.2655}
    expectation: {labels: derived, clips: 117, coverage: 1.0, r: 0.6925, ccc: 0.5791,
      mse: 0.0719, confidence: 0.3346, hit_rate: 0.6325, scale: 1.327, confidence_auc: 0.6062}
    intensity: {labels: none, clips: 117, coverage: 1.0, auc: 0.9987}
    power: {labels: derived, clips: 117, coverage: 1.0, r: 0.789, ccc: 0.7333, mse: 0.1572,
      auc: 1.0, confidence: 0.3458, hit_rate: 0.453, scale: 1.4499, confidence_auc: 0.6645}
    valence: {labels: rated, clips: 117, coverage: 1.0, r: 0.7689, ccc: 0.6988, mse: 0.0808,
      spread_r: 0.3118, auc: 0.9859, confidence: 0.6171, hit_rate: 0.5556, scale: 1.1154,
      confidence_auc: 0.3666}
  emodb left out:
    activation: {labels: rated, clips: 535, coverage: 1.0, r: 0.9017, ccc: 0.8719,
      mse: 0.0579, spread_r: -0.0736, auc: 0.9896, confidence: 0.6733, hit_rate: 0.7103,
      scale: 1.1098, confidence_auc: 0.5278}
    expectation: {labels: derived, clips: 535, coverage: 1.0, r: 0.439, ccc: 0.3775,
      mse: 0.129, confidence: 0.3057, hit_rate: 0.4766, scale: 1.7229, confidence_auc: 0.7249}
    intensity: {labels: none, clips: 535, coverage: 1.0, auc: 0.9857}
    power: {labels: derived, clips: 535, coverage: 1.0, r: 0.8299, ccc: 0.7121, mse: 0.0938,
      auc: 0.9984, confidence: 0.3843, hit_rate: 0.7364, scale: 0.6619, confidence_auc: 0.7669}
    valence: {labels: rated, clips: 535, coverage: 1.0, r: 0.5193, ccc: 0.3734, mse: 0.1267,
      spread_r: 0.4266, auc: 0.9147, confidence: 0.5368, hit_rate: 0.5252, scale: 0.7009,
      confidence_auc: 0.7289}
  emodb left out, test speakers:
    activation: {labels: rated, clips: 117, coverage: 1.0, r: 0.9102, ccc: 0.874,
      mse: 0.0566, spread_r: -0.0527, auc: 0.9741, confidence: 0.6724, hit_rate: 0.7179,
      scale: 1.1367, confidence_auc: 0.5808}
    expectation: {labels: derived, clips: 117, coverage: 1.0, r: 0.4991, ccc: 0.4322,
      mse: 0.1201, confidence: 0.3108, hit_rate: 0.4615, scale: 1.7031, confidence_auc: 0.6342}
    intensity: {labels: none, clips: 117, coverage: 1.0, auc: 0.9974}
    power: {labels: derived, clips: 117, coverage: 1.0, r: 0.7831, ccc: 0.7, mse: 0.0916,
      auc: 0.9917, confidence: 0.3867, hit_rate: 0.7778, scale: 0.7218, confidence_auc: 0.7261}
    valence: {labels: rated, clips: 117, coverage: 1.0, r: 0.6152, ccc: 0.4466, mse: 0.1153,
      spread_r: 0.3779, auc: 0.9667, confidence: 0.539, hit_rate: 0.5043, scale: 0.6925,
      confidence_auc: 0.6899}
  emodb left out, women:
    activation: {labels: rated, clips: 302, coverage: 1.0, r: 0.8885, ccc: 0.852,
      mse: 0.07, spread_r: -0.0643, auc: 0.9878, confidence: 0.667, hit_rate: 0.6589,
      scale: 1.0766, confidence_auc: 0.539}
    expectation: {labels: derived, clips: 302, coverage: 1.0, r: 0.4406, ccc: 0.3631,
      mse: 0.1242, confidence: 0.3018, hit_rate: 0.5199, scale: 1.6278, confidence_auc: 0.7079}
    intensity: {labels: none, clips: 302, coverage: 1.0, auc: 0.99}
    power: {labels: derived, clips: 302, coverage: 1.0, r: 0.8652, ccc: 0.7853, mse: 0.068,
      auc: 0.9998, confidence: 0.3759, hit_rate: 0.7748, scale: 0.7158, confidence_auc: 0.7777}
    valence: {labels: rated, clips: 302, coverage: 1.0, r: 0.5394, ccc: 0.3381, mse: 0.1615,
      spread_r: 0.4828, auc: 0.9157, confidence: 0.5163, hit_rate: 0.4437, scale: 0.6911,
      confidence_auc: 0.7349}
  emodb left out, men:
    activation: {labels: rated, clips: 233, coverage: 1.0, r: 0.9258, ccc: 0.9008,
      mse: 0.0421, spread_r: -0.1103, auc: 0.9924, confidence: 0.6814, hit_rate: 0.7768,
      scale: 1.1627, confidence_auc: 0.4897}
    expectation: {labels: derived, clips: 233, coverage: 1.0, r: 0.4595, ccc: 0.3923,
      mse: 0.1352, confidence: 0.3108, hit_rate: 0.4206, scale: 1.7333, confidence_auc: 0.7495}
    intensity: {labels: none, clips: 233, coverage: 1.0, auc: 0.9915}
    power: {labels: derived, clips: 233, coverage: 1.0, r: 0.805, ccc: 0.6244, mse: 0.1272,
      auc: 0.9962, confidence: 0.3951, hit_rate: 0.6867, scale: 0.5854, confidence_auc: 0.7824}
    valence: {labels: rated, clips: 233, coverage: 1.0, r: 0.567, ccc: 0.4716, mse: 0.0817,
      spread_r: 0.3622, auc: 0.9217, confidence: 0.5634, hit_rate: 0.6309, scale: 0.6988,
      confidence_auc: 0.7128}
  banglaser, test speakers:
    activation: {labels: derived, clips: 180, coverage: 0.9944, r: 0.8338, ccc: 0.8293,
      mse: 0.0695, auc: 0.9825, confidence: 0.6181, hit_rate: 0.6704, scale: 0.9903,
      confidence_auc: 0.4979}
    expectation: {labels: derived, clips: 180, coverage: 0.9944, r: 0.655, ccc: 0.6408,
      mse: 0.1371, auc: 0.9196, confidence: 0.24, hit_rate: 0.5475, scale: 1.1832,
      confidence_auc: 0.6728}
    intensity: {labels: none, clips: 180, coverage: 0.9944, auc: 0.9501}
    power: {labels: derived, clips: 180, coverage: 0.9944, r: 0.8073, ccc: 0.7774,
      mse: 0.0765, auc: 0.9944, confidence: 0.3016, hit_rate: 0.6536, scale: 1.0052,
      confidence_auc: 0.5999}
    valence: {labels: derived, clips: 180, coverage: 0.9944, r: 0.6744, ccc: 0.6372,
      mse: 0.1512, auc: 0.9707, confidence: 0.5685, hit_rate: 0.4972, scale: 1.0796,
      confidence_auc: 0.5211}
  indowave left out:
    activation: {labels: derived, clips: 300, coverage: 1.0, r: 0.6058, ccc: 0.4532,
      mse: 0.1708, auc: 0.9783, confidence: 0.6152, hit_rate: 0.55, scale: 0.7722,
      confidence_auc: 0.5604}
    expectation: {labels: derived, clips: 300, coverage: 1.0, r: 0.4806, ccc: 0.3468,
      mse: 0.1186, auc: 0.7793, confidence: 0.4081, hit_rate: 0.6267, scale: 0.4571,
      confidence_auc: 0.6715}
    intensity: {labels: none, clips: 300, coverage: 1.0, auc: 0.9588}
    power: {labels: derived, clips: 300, coverage: 1.0, r: 0.2789, ccc: 0.2505, mse: 0.1633,
      confidence: 0.3736, hit_rate: 0.4267, scale: 1.1136, confidence_auc: 0.5099}
    valence: {labels: derived, clips: 300, coverage: 1.0, r: 0.0152, ccc: 0.0118,
      mse: 0.2949, auc: 0.5518, confidence: 0.4901, hit_rate: 0.3633, scale: 0.6957,
      confidence_auc: 0.4168}
  indowave left out, women:
    activation: {labels: derived, clips: 150, coverage: 1.0, r: 0.6796, ccc: 0.5182,
      mse: 0.1539, auc: 0.9911, confidence: 0.6139, hit_rate: 0.52, scale: 0.8047,
      confidence_auc: 0.5379}
    expectation: {labels: derived, clips: 150, coverage: 1.0, r: 0.557, ccc: 0.4241,
      mse: 0.1006, auc: 0.8192, confidence: 0.3721, hit_rate: 0.5933, scale: 0.4641,
      confidence_auc: 0.7615}
    intensity: {labels: none, clips: 150, coverage: 1.0, auc: 0.9894}
    power: {labels: derived, clips: 150, coverage: 1.0, r: 0.3541, ccc: 0.3471, mse: 0.1231,
      confidence: 0.3408, hit_rate: 0.4133, scale: 1.0518, confidence_auc: 0.646}
    valence: {labels: derived, clips: 150, coverage: 1.0, r: 0.0821, ccc: 0.0643,
      mse: 0.2724, auc: 0.5633, confidence: 0.4654, hit_rate: 0.3133, scale: 0.6849,
      confidence_auc: 0.4136}
  indowave left out, men:
    activation: {labels: derived, clips: 150, coverage: 1.0, r: 0.5264, ccc: 0.3852,
      mse: 0.1877, auc: 0.9642, confidence: 0.6165, hit_rate: 0.58, scale: 0.7383,
      confidence_auc: 0.5703}
    expectation: {labels: derived, clips: 150, coverage: 1.0, r: 0.4886, ccc: 0.2751,
      mse: 0.1367, auc: 0.8183, confidence: 0.4442, hit_rate: 0.66, scale: 0.3702,
      confidence_auc: 0.573}
    intensity: {labels: none, clips: 150, coverage: 1.0, auc: 0.9247}
    power: {labels: derived, clips: 150, coverage: 1.0, r: 0.2265, ccc: 0.1768, mse: 0.2034,
      confidence: 0.4065, hit_rate: 0.44, scale: 1.0982, confidence_auc: 0.3725}
    valence: {labels: derived, clips: 150, coverage: 1.0, r: -0.0496, ccc: -0.0382,
      mse: 0.3174, auc: 0.5372, confidence: 0.5148, hit_rate: 0.4133, scale: 0.7053,
      confidence_auc: 0.399}
  meetings, test speakers:
    activation: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1537,
      confidence: 0.6018, hit_rate: 0.2833, confidence_auc: 0.2161}
    expectation: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1084,
      confidence: 0.2848, hit_rate: 0.5833, confidence_auc: 0.7749}
    power: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1115, confidence: 0.2521,
      hit_rate: 0.4667, confidence_auc: 0.5792}
    valence: {labels: derived, clips: 60, coverage: 1.0, ccc: 0.0, mse: 0.1961, confidence: 0.5324,
      hit_rate: 0.6, confidence_auc: 0.228}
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
  corpus_directions: 3
  emotion_weights: {happiness: 2.2, surprise: 2.5, neutral: 1.5, disgust: 0.6, fear: 0.7}
  network:
    projection: 128
    cells: [64]
    shortcut: true
    bound: 0.0
    spread_from_means: true
    dropout: 0.2
    ridge: 4.0
    residual: 0.5
  fitting: {networks: 3, max_epochs: 6, patience: 3, input_noise: 0.5, learning_rate: 0.002,
    weight_decay: 0.05, batch_size: 16, clips_in_sequence: 4, averaged_epochs: 2}
  rescale: true
checksums: {estimator.onnx: 0b96e5932eca939c423b6458e29a9ca8f1966efbe3c052278dbef2b0bd717385,
  extractor.onnx: 3af93dff18cdeb5f16068af24419336a2a05878a5abbf463733cdde570b79f9d}
