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
    <Source area="0.6,7.5,1.2,8.1" count="28" rate="1.91" start_time="4.8" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.6,7.5,1.2,8.1" count="28" rate="1.51" start_time="19.4" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.6,7.5,1.2,8.1" count="28" rate="1.52" start_time="38.0" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.6,7.5,1.2,8.1" count="27" rate="1.51" start_time="56.4" vel="0,-1" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
