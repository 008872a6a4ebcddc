<!-- 75 people at a gate of 0.5 m. After a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="150">
  <World>
    <FloorPlan wkt="POLYGON ((-2.8 6.7, -2.8 0, -0.4 0, -0.25 -0.15, -0.25 -1.1, -3.5 -1.1, -3.5 -2.5, 3.5 -2.5, 3.5 -1.1, 0.25 -1.1, 0.25 -0.15, 0.4 0, 2.8 0, 2.8 6.7, -2.8 6.7))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="-3.5,-2.5,3.5,-1.8"/>
  </Navigation>
  <Sources>
    <Source area="-2.4,0.1,2.2,6" count="75" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
