# A ReSpeaker array whose driver sends bare AudioData and no format. docs/robots.md says which do:
#   ros2 launch affect_sensing affect.launch.py params_file:=PATH/respeaker.yaml

/**/audio_capture:
  ros__parameters:
    source: topic
    # The driver puts the array's channel 0, the cleaned voice, alone on this topic.
    audio_topic: audio
    source_options:
      sample_format: S16LE
      sample_rate: 16000
      # Make this 6 for a topic that interleaves the whole array.
      channels: 1
    # Of six channels, 1 to 4 are the raw microphones and 5 is the robot's own playback.
    channel: 0
