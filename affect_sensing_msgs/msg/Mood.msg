# A lasting state of one person starts or ends.

std_msgs/Header header  # The stamp is the capture time at which it started or ended
string voice_id         # Whose it is; empty when nobody has said
string mood             # upset or cheerful
bool active             # True at the start, false at the end
float32 strength        # 0 to 1: how marked it is. 0 at the end
