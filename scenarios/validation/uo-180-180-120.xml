<!-- A corridor of 1.8 m with an exit of 1.2 m, fed as in a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="100">
  <World>
    <FloorPlan wkt="POLYGON ((2.8 -7, -1 -7, -1 -4.2, 0.3 -4.2, 0.3 -4, 0 -4, 0 4, -1 4, -1 8.5, 2.8 8.5, 2.8 4, 1.8 4, 1.8 -4, 1.5 -4, 1.5 -4.2, 2.8 -4.2, 2.8 -7))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="-1,-7,2.8,-6"/>
  </Navigation>
  <Sources>
    <Source area="0.0,7.5,1.8,8.1" count="43" rate="4.17" start_time="3.8" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.0,7.5,1.8,8.1" count="43" rate="3.66" start_time="14.1" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.0,7.5,1.8,8.1" count="42" rate="2.90" start_time="25.8" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.0,7.5,1.8,8.1" count="42" rate="2.20" start_time="40.3" vel="0,-1" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
