<!-- 500 people round a corner, 20 m wide. -->
<Simulation delta_time="0.1" end_time="300">
  <World>
    <FloorPlan wkt="POLYGON ((0 0, 50 0, 60 10, 60 30, 40 30, 40 20, 0 20, 0 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="40,29,60,30"/>
  </Navigation>
  <Sources>
    <Source area="0,0,6,20" count="500" journey="exit" population="adults"/>
  </Sources>
</Simulation>
