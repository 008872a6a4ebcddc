<!-- 50 people of six age groups walk freely. -->
<Simulation delta_time="0.1" end_time="40">
  <World>
    <FloorPlan wkt="POLYGON ((32 0, 32 150, 0 150, 0 0, 32 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="31,0,32,150"/>
  </Navigation>
  <Sources>
    <Source area="0.5,0,1.5,30" count="10" journey="exit" rad="0.2" pref_speed="uniform(1.6, 1.64)"/>
    <Source area="0.5,30,1.5,60" count="10" journey="exit" rad="0.2" pref_speed="uniform(1.52, 1.56)"/>
    <Source area="0.5,60,1.5,90" count="10" journey="exit" rad="0.2" pref_speed="uniform(1.46, 1.5)"/>
    <Source area="0.5,90,1.5,120" count="10" journey="exit" rad="0.2" pref_speed="uniform(1.39, 1.43)"/>
    <Source area="0.5,120,1.5,135" count="5" journey="exit" rad="0.2" pref_speed="1.27"/>
    <Source area="0.5,135,1.5,150" count="5" journey="exit" rad="0.2" pref_speed="1.07"/>
  </Sources>
</Simulation>
