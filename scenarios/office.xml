<!-- 1,000 people leave a floor of 24 rooms by the nearest of four exits. -->
<Simulation delta_time="0.1" end_time="150">
  <World>
    <FloorPlan file="office.wkt"/>
  </World>
  <Policies file="policies/pedestrian.xml"/>
  <Navigation>
    <Place id="south-west" area="-3,8.7,-2,10.7"/>
    <Place id="south-east" area="74,8.7,75,10.7"/>
    <Place id="north-west" area="-3,28.7,-2,30.7"/>
    <Place id="north-east" area="74,28.7,75,30.7"/>
    <Journey id="leave">
      <Go to="south-west south-east north-west north-east"/>
    </Journey>
  </Navigation>
  <Sources>
    <Source area="0,0,72,39.4" count="1000" journey="leave" population="laboratory"/>
  </Sources>
</Simulation>
