cmake_minimum_required(VERSION 3.20)
project(affect_sensing_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Affect.msg
  msg/Dimension.msg
  msg/Features.msg
  msg/Marker.msg
  msg/Mood.msg
  msg/Result.msg
  msg/Speaker.msg
  msg/Speech.msg
  msg/Turn.msg
  msg/TurnSummary.msg
  srv/GetLastTurn.srv
  DEPENDENCIES std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
