"""What ``affect-sensing monitor`` knows, concludes and draws. Nothing here needs ROS."""
