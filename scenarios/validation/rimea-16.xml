<!-- Single file on a periodic track of 20 m. validate varies the number of people. -->
<Simulation delta_time="0.1" end_time="60">
  <World type="Toric" width="20" height="10">
    <Obstacles>
      <Obstacle><Point x="-10" y="-0.28"/><Point x="10" y="-0.28"/><Point x="10" y="-0.28"/></Obstacle>
      <Obstacle><Point x="-10" y="0.28"/><Point x="10" y="0.28"/><Point x="10" y="0.28"/></Obstacle>
    </Obstacles>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Sources>
    <Source area="-10,-0.02,10,0.02" count="10" goal="1e9,0" rad="0.2" pref_speed="1.2"/>
  </Sources>
</Simulation>
