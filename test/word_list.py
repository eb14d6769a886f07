"""A text model whose values a test can foresee, and what is said to it."""

from affect_sensing.stream import Dimension, Transcript, to_ns

VALUES = {"died": -0.8, "awful": -0.8, "thank": 0.8, "happy": 0.6}
SAD, WARM, PLAIN_WORDS = "My husband died last week.", "Thank you so much!", "Put that box down."


class WordList:
    """The last word on the list decides, and "not" turns it round."""

    def valence(self, text):
        words = [word.strip(".,!?") for word in text.lower().split()]
        if "crash" in words:
            raise RuntimeError(text)
        value = [0.0, *(VALUES[word] for word in words if word in VALUES)][-1]
        return Dimension(-value if "not" in words else value, confidence=0.7)


def arrives(at, text, voice_id=""):
    return Transcript(to_ns(at), text, voice_id)


def install(folder):
    """Make it the plugin word_list, for a Python that has this folder and test/ on its path."""
    info = folder / "word_list-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: word-list\nVersion: 1\n")
    entry = "[affect_sensing.text_models]\nword_list = word_list:WordList\n"
    (info / "entry_points.txt").write_text(entry)
    return folder
