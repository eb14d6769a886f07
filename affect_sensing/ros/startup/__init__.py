"""Start-up: what the launch file, ``ros/run.py`` and the executables of ``ros/main.py`` use."""
