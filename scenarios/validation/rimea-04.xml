<!-- A periodic corridor of 26 by 2 m. validate varies the density. -->
<Simulation delta_time="0.1" end_time="70">
  <World type="Toric" width="26" height="10">
    <Obstacles>
      <Obstacle><Point x="-13" y="-1"/><Point x="13" y="-1"/><Point x="13" y="-1"/></Obstacle>
      <Obstacle><Point x="-13" y="1"/><Point x="13" y="1"/><Point x="13" y="1"/></Obstacle>
    </Obstacles>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Sources>
    <Source area="-13,-1,13,1" density="1" goal="1e9,0" population="adults"/>
  </Sources>
</Simulation>
