<!-- 50 people pass a link 1.2 m wide and 5 m long. -->
<Simulation delta_time="0.1" end_time="300">
  <World>
    <FloorPlan wkt="POLYGON ((10 0, 0 0, 0 10, 10 10, 10 5.6, 15 5.6, 15 10, 25 10, 25 0, 15 0, 15 4.4, 10 4.4, 10 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="24,0,25,10"/>
  </Navigation>
  <Sources>
    <Source area="0,0,5,10" count="50" journey="exit" population="adults"/>
  </Sources>
</Simulation>
