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
    <Source area="-0.0,7.5,1.8,8.1" count="44" rate="3.19" start_time="5.4" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="-0.0,7.5,1.8,8.1" count="44" rate="3.31" start_time="19.2" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="-0.0,7.5,1.8,8.1" count="44" rate="3.13" start_time="32.6" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="-0.0,7.5,1.8,8.1" count="43" rate="2.65" start_time="46.6" vel="0,-1" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
