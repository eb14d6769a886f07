"""What the rest of the robot publishes: drivers' audio, ROS4HRI and the robot's state."""
