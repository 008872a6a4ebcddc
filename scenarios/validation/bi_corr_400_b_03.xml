<!-- Two-way flow in a corridor of 4 m, fed as in a recording of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich. -->
<Simulation delta_time="0.1" end_time="125">
  <World>
    <FloorPlan wkt="POLYGON ((6 0, 6 4, -7 4, -7 0, 6 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="east" area="5,0,6,4"/>
    <Place id="west" area="-7,0,-6,4"/>
  </Navigation>
  <Sources>
    <Source area="-5.8,0.4,-5.3,3" count="231" rate="1.94" start_time="3.8" vel="1,0" journey="east" population="laboratory"/>
    <Source area="4.3,1.2,4.8,3.5" count="249" rate="2.16" start_time="5.9" vel="-1,0" journey="west" population="laboratory"/>
  </Sources>
</Simulation>
