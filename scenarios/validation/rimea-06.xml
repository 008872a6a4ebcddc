<!-- 20 people round a corner of a corridor 2 m wide. -->
<Simulation delta_time="0.1" end_time="120">
  <World>
    <FloorPlan wkt="POLYGON ((12 0, 0 0, 0 2, 10 2, 10 12, 12 12, 12 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="10,11,12,12"/>
  </Navigation>
  <Sources>
    <Source area="0,0,6,2" count="20" journey="exit" population="adults"/>
  </Sources>
</Simulation>
