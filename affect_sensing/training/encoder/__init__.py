"""The ``whisper`` extractor's network.

``pretrained`` gives its weights, ``tuning`` trains them on the targets of a ``teacher``, and
``export`` writes them for a robot.
"""
