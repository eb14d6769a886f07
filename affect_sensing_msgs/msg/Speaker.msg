# Somebody has been talking since the stamp. The message may be sent seconds later.

std_msgs/Header header  # The stamp is on the audio's clock. A stamp of 0 means now
string voice_id         # Empty for somebody unknown
