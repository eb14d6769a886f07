<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>dialogue_prompt</name>
  <version>0.1.0</version>
  <description>An example: tells a language model who spoke and how they sounded.</description>
  <maintainer email="maintainers@users.noreply.affectsensing.example">Affectsensing maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>affect_sensing_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
