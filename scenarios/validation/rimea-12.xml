<!-- 150 people pass a corridor between two rooms, and then an exit as wide. -->
<Simulation delta_time="0.1" end_time="300">
  <World>
    <FloorPlan wkt="POLYGON ((0 0, 0 10, 10 10, 10 5.5, 15 5.5, 15 10, 25 10, 25 5.5, 27 5.5, 27 4.5, 25 4.5, 25 0, 15 0, 15 4.5, 10 4.5, 10 0, 0 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="26,4.5,27,5.5"/>
  </Navigation>
  <Sources>
    <Source area="0,0,5,10" count="150" journey="exit" population="adults"/>
  </Sources>
</Simulation>
