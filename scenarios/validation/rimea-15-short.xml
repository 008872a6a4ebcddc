<!-- 500 people walk a straight 50 m, 20 m wide. -->
<Simulation delta_time="0.1" end_time="300">
  <World>
    <FloorPlan wkt="POLYGON ((50 0, 50 20, 0 20, 0 0, 50 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="49,0,50,20"/>
  </Navigation>
  <Sources>
    <Source area="0,0,6,20" count="500" journey="exit" population="adults"/>
  </Sources>
</Simulation>
