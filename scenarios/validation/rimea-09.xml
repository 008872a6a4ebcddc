<!-- 1,000 people leave a hall by four exits. validate also runs it with the northern two closed. -->
<Simulation delta_time="0.1" end_time="600">
  <World>
    <FloorPlan wkt="POLYGON ((4 0, 0 0, 0 20, 4 20, 4 22, 5 22, 5 20, 25 20, 25 22, 26 22, 26 20, 30 20, 30 0, 26 0, 26 -2, 25 -2, 25 0, 5 0, 5 -2, 4 -2, 4 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="south-west" area="4,-2,5,-1"/>
    <Place id="south-east" area="25,-2,26,-1"/>
    <Place id="north-west" area="4,21,5,22"/>
    <Place id="north-east" area="25,21,26,22"/>
    <Door id="north-west" line="4,20,5,20"/>
    <Door id="north-east" line="25,20,26,20"/>
    <Journey id="exit"><Go to="south-west south-east north-west north-east"/></Journey>
  </Navigation>
  <Sources>
    <Source area="2,2,28,18" count="1000" journey="exit" population="adults"/>
  </Sources>
</Simulation>
