/**/turn_detector:
  ros__parameters:
    detector: foreground
    detector_options:
      margin_db: 12.0
