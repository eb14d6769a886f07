# A turn's start, estimate or end, in order, from affect_estimator to affect_interpreter.

Marker marker
string voice_id    # Whom a marker concerns
bool is_estimate   # Whether estimate or turn is filled
Affect estimate
uint64 start       # The estimate's bounds, in 16 kHz samples from the start of the turn
uint64 end
bool is_preview    # It lies between two of the model's own steps
Turn turn
