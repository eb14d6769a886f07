# Every setting of a recipe, at its default. Copy this file, and delete what you do not change.
# Paths start from --data, or else from this file's folder.
format_version: 1
# For the model's card. The name is also the default output folder.
name: my-model
description: ""
licence: ""
seed: 0

corpora:
  # A corpus's folder or a ratings table. No file may be in two corpora.
  - path: ratings.csv
    # The reader is recognised unless you name one with "reader". These are its options.
    options: {}
    # How often its clips are drawn. "copies" here replaces augmentation's, and adds no weight.
    weight: 1
    # Also train without this corpus, so as to fit the scale, confidence and labels on it.
    leave_out: false
    # Unless you list "dev_speakers" and "test_speakers", they are the corpus's own or an eighth each.

# A plugin's name, or {name: ..., options: ...}.
extractor: whisper
# Only for whisper: a Hugging Face model, or a folder with its model.safetensors.
encoder:
  source: openai/whisper-base
  # A commit. Without one, whisper-base and whisper-small are pinned, and others are the latest.
  revision: ""
  layers: [1, 2]
  # The last layer's mean is taken from one frame in so many, which saves CPU.
  stride: 1
fine_tuning:
  # With no steps, the encoder stays as it was pretrained.
  steps: 0
  batch_size: 24
  learning_rate: 0.0003
  # To learn from a larger encoder, add "teacher: {}". It takes a source, a revision and layers,
  # by default openai/whisper-small and [4, 6, 8]. Its answer replaces a "share" of 0.8 of each
  # derived label.
# Seconds between estimates, and the longest stretch that one describes.
segments: {step: 1, length: 5}

augmentation:
  # Changed copies of each clip, beside the clean one.
  copies: 0
  # Each of these is the chance that a copy gets the change.
  speed: 0.5        # Speed and pitch, by up to 10%
  high_voice: 0     # Speed and pitch times 1.1 to 1.45, in place of speed
  whispering: 0     # Noise in the place of the voice, under the same formants
  overlap: 0.07     # Another training speaker, 0 to 12 dB lower
  faint_talk: 0     # Another training speaker, 12 to 32 dB lower
  room: 0.6         # A measured room, or a simulated one with 0.15 to 0.7 s of reverberation
  with_music: 0     # Music, 0 to 25 dB lower
  noise: 0.75       # Noise, 5 to 35 dB lower
  colour: 0.6       # A random gain for each octave
  clipping: 0       # Clipping, 3 to 30 dB below the peak
  band_limit: 0.2   # A low cut, and a rate down to 8 kHz
  gain: 1           # A level from -45 to -15 dBFS
  codec: 0.15       # Vorbis, MP3, mu-law or ADPCM
  not_speech: 0     # A sound or music is also played, as an example of what is not speech
  long_turn: 0      # The clip is joined with up to seven of the same speaker into one turn
  # Your own recordings, as names or as patterns such as rooms/*.wav.
  noises: []
  music: []
  rooms: []
  sounds: []

# What is learned: the listeners' mean on these dimensions, and how far they disagree.
targets:
  dimensions: [activation, expectation, intensity, power, valence]
  spread: true
# Correlation-based feature selection (cfs), or none.
selection: cfs
# How many directions between the corpora's neutral speech to remove from the features.
corpus_directions: 0
# Draws an acted emotion's clips more often, such as {happiness: 2}.
emotion_weights: {}

network:
  # Units in a layer before the LSTM, or 0 for none.
  projection: 0
  # Cells in each LSTM layer.
  cells: [140, 40]
  # Also connects the LSTM's input straight to the outputs.
  shortcut: false
  # Squashes the means softly to within this size, or 0 for linear outputs.
  bound: 0
  # Predicts the spreads from the five means.
  spread_from_means: false
  dropout: 0
  # The penalty of a ridge regression whose answer the network only corrects. 0 is none, and 1 is a good start.
  ridge: 0
  # The share of the network's correction that is added to that answer.
  residual: 1

fitting:
  # How many networks are averaged.
  networks: 5
  # An epoch draws as many clips as the training speakers have.
  max_epochs: 40
  patience: 6
  # In units of the standardised features.
  input_noise: 0.3
  # For the optimiser, AdamW.
  learning_rate: 0.002
  weight_decay: 0.05
  # Sequences in a batch, and clips in each.
  batch_size: 32
  clips_in_sequence: 4
  # The weights that are kept are a moving average over this many epochs, or 0 for none.
  averaged_epochs: 2

# Undoes the shrinking of the values on unseen speech.
rescale: false
