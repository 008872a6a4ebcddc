<!-- 348 people at an opening of 3 m. After a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="150">
  <World>
    <FloorPlan wkt="POLYGON ((8 -0.53, 8 -12, -6 -12, -6 -0.53, -0.6 -0.53, -0.6 0.53, -6 0.53, -6 7, 8 7, 8 0.53, 2.4 0.53, 2.4 -0.53, 8 -0.53))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="-6,6,8,7"/>
  </Navigation>
  <Sources>
    <Source area="-5,-10.5,7,-0.6" count="348" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
