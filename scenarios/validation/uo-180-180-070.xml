<!-- A corridor of 1.8 m with an exit of 0.7 m, fed as in a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="100">
  <World>
    <FloorPlan wkt="POLYGON ((2.8 -7, -1 -7, -1 -4.2, 0.55 -4.2, 0.55 -4, 0 -4, 0 4, -1 4, -1 8.5, 2.8 8.5, 2.8 4, 1.8 4, 1.8 -4, 1.25 -4, 1.25 -4.2, 2.8 -4.2, 2.8 -7))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="-1,-7,2.8,-6"/>
  </Navigation>
  <Sources>
    <Source area="0.0,7.5,1.9,8.1" count="37" rate="4.52" start_time="13.6" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.0,7.5,1.9,8.1" count="37" rate="4.03" start_time="21.8" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.0,7.5,1.9,8.1" count="37" rate="2.81" start_time="31.0" vel="0,-1" journey="exit" population="laboratory"/>
    <Source area="0.0,7.5,1.9,8.1" count="37" rate="1.56" start_time="44.2" vel="0,-1" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
