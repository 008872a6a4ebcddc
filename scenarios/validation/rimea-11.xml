<!-- 1,000 people start on the left of a hall with two exits in one wall. -->
<Simulation delta_time="0.1" end_time="900">
  <World>
    <FloorPlan wkt="POLYGON ((30 20, 30 0, 0 0, 0 20, 18 20, 18 22, 19 22, 19 20, 25 20, 25 22, 26 22, 26 20, 30 20))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="near" area="18,21,19,22"/>
    <Place id="far" area="25,21,26,22"/>
    <Journey id="exit"><Go to="near far" choose="queue"/></Journey>
  </Navigation>
  <Sources>
    <Source area="0,0,14,20" count="1000" journey="exit" population="adults"/>
  </Sources>
</Simulation>
