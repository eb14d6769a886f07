# What a finished turn adds up to. It is sent again, with the same turn_id and stamp, if its speaker
# or its words arrive late. The later message then replaces the earlier.

std_msgs/Header header      # The stamp is the capture time of the turn's end
string voice_id             # Who spoke; empty when nobody has said
uint32 turn_id              # As on affect/turn
float32 duration            # Seconds
float32 level_db            # The turn's RMS level in dBFS

Dimension activation        # The whole turn
Dimension expectation
Dimension intensity
Dimension power
Dimension valence

string label                # neutral, happy, angry, sad, surprised or unsure. From the voice alone
float32 label_confidence    # 0 to 1: the probability that the label is right. 0 for unsure
string description          # One English sentence on how the person sounds

float32 activation_highest  # The turn's peaks
float32 valence_lowest
float32 activation_ending   # How the turn ended
float32 valence_ending
float32 activation_change   # Against this person's earlier turns. NaN until there are three
float32 valence_change

Dimension words_valence     # How pleasant the words alone are. NaN without words
Dimension overall_valence   # Voice and words together, or the voice's without words
