<?xml version="1.0" encoding="UTF-8"?>
<root>
 <!-- For PlotJuggler 3. * is derived in the shipped models: no listener rated it. -->
 <tabbed_widget name="Main Window" parent="main_window">
  <Tab tab_name="affect" containers="1">
   <Container>
    <DockSplitter orientation="|" count="2" sizes="0.65;0.35">
     <DockSplitter orientation="-" count="5" sizes="0.2;0.2;0.2;0.2;0.2">
      <DockArea name="activation">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="-1" top="1"/>
        <limitY min="-1" max="1"/>
        <curve name="/affect/estimate/activation/value" color="#1f77b4"/>
       </plot>
      </DockArea>
      <DockArea name="expectation*">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="-1" top="1"/>
        <limitY min="-1" max="1"/>
        <curve name="/affect/estimate/expectation/value" color="#ff7f0e"/>
       </plot>
      </DockArea>
      <DockArea name="intensity">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="-1" top="1"/>
        <limitY min="-1" max="1"/>
        <curve name="/affect/estimate/intensity/value" color="#2ca02c"/>
       </plot>
      </DockArea>
      <DockArea name="power*">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="-1" top="1"/>
        <limitY min="-1" max="1"/>
        <curve name="/affect/estimate/power/value" color="#9467bd"/>
       </plot>
      </DockArea>
      <DockArea name="valence">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="-1" top="1"/>
        <limitY min="-1" max="1"/>
        <curve name="/affect/estimate/valence/value" color="#d62728"/>
       </plot>
      </DockArea>
     </DockSplitter>
     <DockSplitter orientation="-" count="5" sizes="0.2;0.2;0.2;0.2;0.2">
      <DockArea name="confidence in activation">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="0" top="1"/>
        <limitY min="0" max="1"/>
        <curve name="/affect/estimate/activation/confidence" color="#1f77b4"/>
       </plot>
      </DockArea>
      <DockArea name="confidence in expectation">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="0" top="1"/>
        <limitY min="0" max="1"/>
        <curve name="/affect/estimate/expectation/confidence" color="#ff7f0e"/>
       </plot>
      </DockArea>
      <DockArea name="confidence in intensity">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="0" top="1"/>
        <limitY min="0" max="1"/>
        <curve name="/affect/estimate/intensity/confidence" color="#2ca02c"/>
       </plot>
      </DockArea>
      <DockArea name="confidence in power">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="0" top="1"/>
        <limitY min="0" max="1"/>
        <curve name="/affect/estimate/power/confidence" color="#9467bd"/>
       </plot>
      </DockArea>
      <DockArea name="confidence in valence">
       <plot mode="TimeSeries" style="LinesAndDots">
        <range left="0" right="60" bottom="0" top="1"/>
        <limitY min="0" max="1"/>
        <curve name="/affect/estimate/valence/confidence" color="#d62728"/>
       </plot>
      </DockArea>
     </DockSplitter>
    </DockSplitter>
   </Container>
  </Tab>
  <currentTabIndex index="0"/>
 </tabbed_widget>
 <use_relative_time_offset enabled="1"/>
 <streaming_buffer_size value="60"/>
 <Plugins>
  <plugin ID="ROS2 Topic Subscriber">
   <use_header_stamp value="true"/>
   <discard_large_arrays value="false"/>
   <max_array_size value="100"/>
   <selected_topics value="/affect/estimate"/>
  </plugin>
 </Plugins>
 <previouslyLoaded_Streamer name="ROS2 Topic Subscriber"/>
</root>
