<Simulation delta_time="0.1" end_time="40">
  <World>
    <Floor id="ground" elevation="0"><FloorPlan wkt="POLYGON ((0 0, 14 0, 14 6, 0 6, 0 0))"/></Floor>
    <Floor id="first" elevation="3">
      <FloorPlan wkt="POLYGON ((0 0, 14 0, 14 6, 0 6, 0 0), (1 4, 2 4, 2 5, 1 5, 1 4))"/>
    </Floor>
    <Stair id="west" from="ground" to="first" bottom="10,1,10,3" top="5,1,5,3"/>
  </World>
  <Policies file="pedestrian"/>
  <Navigation><Place id="out" floor="ground" area="13,0,14,6"/></Navigation>
  <Sources>
    <Source floor="first" area="0,0,4,6" count="12" journey="out" population="laboratory"/>
    <Source floor="ground" area="0,0,4,6" count="8" journey="out" population="laboratory"/>
  </Sources>
</Simulation>
