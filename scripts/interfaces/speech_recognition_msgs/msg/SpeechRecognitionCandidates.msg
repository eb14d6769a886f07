string[] transcript
float32[] confidence
