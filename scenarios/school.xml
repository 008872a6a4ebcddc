<!-- 480 pupils leave a school of three storeys by two stairs, at the flows that SFPE allows. -->
<Simulation delta_time="0.1" end_time="300">
  <World>
    <Floor id="ground" elevation="0"><FloorPlan file="school-ground.wkt"/></Floor>
    <Floor id="first" elevation="3.4"><FloorPlan file="school-upper.wkt"/></Floor>
    <Floor id="second" elevation="6.8"><FloorPlan file="school-upper.wkt"/></Floor>
    <Stair id="west" from="ground" to="second"
           bottom="-3,10.1,-3,8.6" top="-3,8.4,-3,6.9" landing="-7.5,6.9,-6,10.1"/>
    <Stair id="east" from="ground" to="second"
           bottom="36,10.1,36,8.6" top="36,8.4,36,6.9" landing="39,6.9,40.5,10.1"/>
  </World>
  <Policies file="policies/pedestrian.xml"/>
  <Navigation limits="sfpe">
    <Place id="yard" floor="ground" area="-2.4,3.9,-0.6,4.9"/>
    <Place id="street" floor="ground" area="33.6,3.9,35.4,4.9"/>
    <Door id="yard-door" floor="ground" line="-2.4,6.9,-0.6,6.9"/>
    <Door id="street-door" floor="ground" line="33.6,6.9,35.4,6.9"/>
    <Journey id="leave"><Go to="yard street"/></Journey>
  </Navigation>
  <Populations>
    <Population id="pupils" of="adults" reaction_time="lognormal(2.7, 0.4)"/>
  </Populations>
  <Sources>
    <Source id="ground-south" floor="ground" area="0,0,33,7" count="80" journey="leave" population="pupils"/>
    <Source id="ground-north" floor="ground" area="0,10,33,17" count="80" journey="leave" population="pupils"/>
    <Source id="first-south" floor="first" area="0,0,33,7" count="80" journey="leave" population="pupils"/>
    <Source id="first-north" floor="first" area="0,10,33,17" count="80" journey="leave" population="pupils"/>
    <Source id="second-south" floor="second" area="0,0,33,7" count="80" journey="leave" population="pupils"/>
    <Source id="second-north" floor="second" area="0,10,33,17" count="80" journey="leave" population="pupils"/>
  </Sources>
</Simulation>
