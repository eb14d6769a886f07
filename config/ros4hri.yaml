# One estimate stream for each voice that a ROS4HRI front end separates:
#   ros2 launch affect_sensing affect.launch.py params_file:=PATH/ros4hri.yaml

/**/audio_capture:
  ros__parameters:
    source: voices
    # A voice's AudioData carries no format. Make these what your front end sends.
    source_options:
      sample_format: S16LE
      sample_rate: 16000
      channels: 1

/**/affect_estimator:
  ros__parameters:
    publish_expression: true

/**/affect_interpreter:
  ros__parameters:
    # Each voice's own words, if a recogniser publishes them. "" leaves the words out.
    transcript_topic: "/humans/voices/*/speech"
