<?xml version="1.0"?>
<!-- A SCARA arm with a suction cup, which hangs 0.3 m above the floor when the quill is up. -->
<robot name="scara">
  <link name="column">
    <inertial>
      <origin xyz="0 0 0.25"/> <mass value="10"/> <inertia ixx="0.21" iyy="0.21" izz="0.0125"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.25"/> <geometry><cylinder radius="0.05" length="0.48"/></geometry>
    </collision>
  </link>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.2 0 0"/> <mass value="2"/> <inertia ixx="0.001" iyy="0.027" izz="0.027"/>
    </inertial>
    <collision>
      <origin xyz="0.2 0 0"/> <geometry><box size="0.4 0.05 0.05"/></geometry>
    </collision>
  </link>
  <link name="forearm">
    <inertial>
      <origin xyz="0.15 0 0"/> <mass value="1"/> <inertia ixx="0.0004" iyy="0.0077" izz="0.0077"/>
    </inertial>
    <collision>
      <origin xyz="0.15 0 0"/> <geometry><box size="0.3 0.05 0.05"/></geometry>
    </collision>
  </link>
  <link name="quill">
    <inertial>
      <mass value="0.5"/> <inertia ixx="0.0067" iyy="0.0067" izz="0.0001"/>
    </inertial>
    <collision>
      <geometry><cylinder radius="0.02" length="0.4"/></geometry>
    </collision>
  </link>
  <link name="cup"/>

  <joint name="shoulder" type="revolute">
    <parent link="column"/> <child link="upper_arm"/> <origin xyz="0 0 0.5"/> <axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" effort="100" velocity="5"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/> <child link="forearm"/> <origin xyz="0.4 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" effort="50" velocity="5"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="forearm"/> <child link="quill"/> <origin xyz="0.3 0 0"/> <axis xyz="0 0 -1"/>
    <limit lower="-0.05" upper="0.25" effort="200" velocity="1"/>
  </joint>
  <joint name="cup_mount" type="fixed">
    <parent link="quill"/> <child link="cup"/> <origin xyz="0 0 -0.2"/>
  </joint>
</robot>
