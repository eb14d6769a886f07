# Every parameter, at its default. Copy this file, or write only what you change, and pass it as
# params_file:=PATH. Launch arguments override it. The /** makes it apply under any namespace.
# Durations are in seconds. Only start_threshold, continue_threshold, min_level_db and the
# moods' parameters can be changed while the nodes run.

/**:
  ros__parameters:
    # A shipped model's name (default, opensmile) or a model's folder. The last three nodes all
    # read it, as the model decides the features, the segments and the labels.
    model: default
    # false: the nodes stay unconfigured until a lifecycle manager moves them.
    autostart: true
    # When the CPU is starved, audio that has waited this long in a node's queue is dropped.
    max_delay: 3.0
    # A person's baseline and last turn are forgotten when they have not spoken for this long, and
    # a voice print when it is this old.
    forget_after: 600.0
    # Ignore the audio and the words while robot_speaking is true. Turn this off if the robot
    # cancels its echo.
    mute_while_speaking: true

/**/audio_capture:
  ros__parameters:
    # microphone, topic, voices (ROS4HRI), an audio file, or a source plugin's name.
    source: microphone
    # The source plugin's own options. A file takes speed: how many times real time to play it.
    # topic and voices take the format, for drivers that send none. What a driver does send wins.
    # source_options:
    #   coding_format: wave    # or mp3, which needs none of the next three
    #   sample_format: S16LE
    #   sample_rate: 16000
    #   channels: 1
    # Part of a microphone's name. Empty for the system default.
    device: ""
    # What the topic source reads. Its format may come from audio_info in the same namespace.
    audio_topic: audio/audio_stamped
    # A channel's number from 0, mix, or auto. auto follows the side of stereo that has the voice,
    # and takes channel 0 of an array, whose other channels can hold the robot's own playback.
    channel: auto
    # How much audio a microphone or file delivers at once, from 0.005 to 1. Shorter chunks give
    # less delay, and a microphone then costs more CPU. They do not change the estimates.
    chunk_duration: 0.032
    # Between turns, audio is gathered for this long before it is looked at, from 0 to 1. That saves
    # CPU, and delays by up to this much a turn's start, and its first estimates at a short step.
    idle_wait: 0.25
    # How long the input stays muted afterwards, while the room's echo dies away.
    echo_tail: 0.5
    # Also publish the audio on affect/audio while composed. Anyone on the domain can then listen.
    publish_audio: false
    # How long a file waits, once the nodes are connected, for running subscribers to be found.
    # Fast DDS repeats a missed announcement after 3 s.
    discovery_wait: 3.5
    # How much longer a file waits if affect/estimate still has no subscriber. Then it plays anyway.
    subscriber_timeout: 5.0

/**/turn_detector:
  ros__parameters:
    # silero, webrtc, energy, or a detector plugin's name.
    detector: silero
    # The detector's own options: aggressiveness (0 to 3) for webrtc, threshold_db for energy.
    # detector_options:
    #   aggressiveness: 3
    # The probability of speech that starts a turn. Raise it if noise starts turns.
    start_threshold: 0.4
    # The lower probability that keeps a turn going.
    continue_threshold: 0.15
    # Sound below this level in dBFS is never speech. The default takes any level, and faint talk
    # behind a speaker gets turns of its own. To leave distant talk out altogether, read
    # level_db on affect/estimate for someone near and someone far, and go a little below the near
    # one: the level is that of each 32 ms, whose peaks are some 10 dB higher.
    min_level_db: -120.0
    # A turn ends after this long without speech, from 0.05 to 10.
    end_silence: 0.6
    # How much of a sound must pass start_threshold for it to be a turn, from 0.05 to 5.
    # The default lets a shouted "No!" through.
    min_speech: 0.09
    # How much audio from before the detector fired starts each turn, up to 2.
    # It keeps the first syllable.
    pre_roll: 0.19
    # auto or an embedder plugin's name tells people apart by their voices, as speaker_1 and so on.
    # It keeps voice prints in memory, which are biometric data: see docs/speakers.md.
    speakers: "off"
    # The embedder's own options. A higher threshold takes two voices for one less often, and one
    # for two more often.
    # speakers_options:
    #   threshold: 0.2

/**/feature_extractor:
  ros__parameters:
    # Seconds between estimates, from 0.25 to the model's own step. 0 is the model's own, which is
    # 1 for the shipped ones. The estimates at whole seconds stay the same.
    step: 0.0

/**/affect_estimator:
  ros__parameters:
    # conversation: the LSTM's state passes from turn to turn. turn: each turn starts afresh.
    memory: conversation
    # A silence this long ends a conversation and clears the memory.
    memory_timeout: 30.0
    # Also publish each voice's activation, valence and label on /humans/voices/<id>/expression.
    publish_expression: false

/**/affect_interpreter:
  ros__parameters:
    # Speech sounds upset if its valence is below the first and its intensity above the second.
    upset_valence_below: -0.3
    upset_intensity_above: -0.4
    # This much upset speech starts the mood, and as much other speech ends it.
    upset_seconds: 2.0
    # Speech sounds cheerful if its valence and its activation are above these.
    cheerful_valence_above: 0.4
    cheerful_activation_above: 0.1
    cheerful_seconds: 2.5
    # A mood also ends when its person has not spoken for this long.
    mood_timeout: 60.0
    # Where your speech recogniser publishes, so that the words count for overall_valence and the
    # moods. /humans/voices/*/speech stands for each ROS4HRI voice's topic. Empty for no words.
    transcript_topic: ""
    # What rates the words: a plugin's name or a text model's folder, and the plugin's own options.
    text_model: default
    # text_model_options:
    #   name: value
    # Also publish each person's label and moods on affect/markers, for RViz.
    publish_markers: false
    # The markers stand above the origin of this frame.
    marker_frame: base_link
