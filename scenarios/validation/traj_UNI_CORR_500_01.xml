<!-- One-way flow in a corridor of 5 m, fed as in a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="75">
  <World>
    <FloorPlan wkt="POLYGON ((5.5 0, 5.5 5, -6.5 5, -6.5 0, 5.5 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="-6.5,0,-5.5,5"/>
  </Navigation>
  <Sources>
    <Source area="4.4,1.1,4.8,4.1" count="37" rate="2.45" start_time="3.9" vel="-1,0" journey="exit" population="laboratory"/>
    <Source area="4.4,1.1,4.8,4.1" count="37" rate="2.09" start_time="19.0" vel="-1,0" journey="exit" population="laboratory"/>
    <Source area="4.4,1.1,4.8,4.1" count="37" rate="2.17" start_time="36.7" vel="-1,0" journey="exit" population="laboratory"/>
    <Source area="4.4,1.1,4.8,4.1" count="37" rate="1.74" start_time="53.8" vel="-1,0" journey="exit" population="laboratory"/>
  </Sources>
</Simulation>
