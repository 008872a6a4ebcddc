<!-- 100 people pass a link 1 m wide and 0.2 m long. -->
<Simulation delta_time="0.1" end_time="300">
  <World>
    <FloorPlan wkt="POLYGON ((10 0, 0 0, 0 10, 10 10, 10 5.5, 10.2 5.5, 10.2 10, 20.2 10, 20.2 0, 10.2 0, 10.2 4.5, 10 4.5, 10 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="19.2,0,20.2,10"/>
  </Navigation>
  <Sources>
    <Source area="0,0,5,10" count="100" journey="exit" population="adults"/>
  </Sources>
</Simulation>
