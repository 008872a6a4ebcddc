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
    <Source area="0.6,7.5,1.1,8.1" count="16" rate="1.15" start_time="2.7" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.6,7.5,1.1,8.1" count="15" rate="1.18" start_time="16.6" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.6,7.5,1.1,8.1" count="15" rate="1.19" start_time="29.2" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.6,7.5,1.1,8.1" count="15" rate="1.24" start_time="41.9" vel="0,-1" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
