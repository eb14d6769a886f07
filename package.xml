<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>affect_sensing</name>
  <version>0.1.0</version>
  <description>Live affect from speech: five dimensions, each with a confidence.</description>
  <maintainer email="maintainers@users.noreply.affectsensing.example">Affectsensing maintainers</maintainer>
  <!-- NOTICE says which part is under which licence. -->
  <license file="LICENSE">Apache-2.0</license>
  <license>MIT</license>
  <license file="models/NOTICE.md">LicenseRef-research-only</license>

  <exec_depend>affect_sensing_msgs</exec_depend>
  <exec_depend>audio_common_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <!-- Humble to Kilted, whose private API ros/inputs/rcl.py has been checked against. -->
  <exec_depend version_gte="3.3" version_lt="10">rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- pip brings the rest of what the nodes need, such as PyAV, from requirements/robot.txt. -->
  <exec_depend>portaudio19-dev</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-soundfile</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
