<!-- A corridor of 1.8 m with an exit of 1.8 m, fed as in a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="100">
  <World>
    <FloorPlan wkt="POLYGON ((2.8 -4, 2.8 -7, -1 -7, -1 -4, 0 -4, 0 4, -1 4, -1 8.5, 2.8 8.5, 2.8 4, 1.8 4, 1.8 -4, 2.8 -4))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="-1,-7,2.8,-6"/>
  </Navigation>
  <Sources>
    <Source area="0.7,7.5,2.2,8.1" count="55" rate="3.11" start_time="1.8" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.7,7.5,2.2,8.1" count="55" rate="3.14" start_time="19.5" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.7,7.5,2.2,8.1" count="55" rate="2.92" start_time="37.0" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.7,7.5,2.2,8.1" count="55" rate="2.74" start_time="55.8" vel="0,-1" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
