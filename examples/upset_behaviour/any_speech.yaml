# For trying a behaviour without acting: any two seconds of speech start the mood upset.
/**/affect_interpreter:
  ros__parameters:
    upset_valence_below: 1.0
    upset_intensity_above: -1.0
    upset_seconds: 2.0
