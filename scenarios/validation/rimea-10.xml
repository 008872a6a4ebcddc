<!-- 23 people in twelve rooms; 15 are sent to the main exit and 8 to the other. -->
<Simulation delta_time="0.1" end_time="120">
  <World>
    <FloorPlan wkt="POLYGON ((0.8 5, 0 5, 0 6, 0.8 6, 0.8 6.2, 0 6.2, 0 11, 2.8 11, 2.8 6.2, 1.7 6.2, 1.7 6, 3.8 6, 3.8 6.2, 3 6.2, 3 11, 5.8 11, 5.8 6.2, 4.7 6.2, 4.7 6, 6.8 6, 6.8 6.2, 6 6.2, 6 11, 8.7 11, 8.7 6.2, 7.7 6.2, 7.7 6, 8.9 6, 8.9 12.5, 10.1 12.5, 10.1 6, 11.1 6, 11.1 6.2, 10.3 6.2, 10.3 11, 12.8 11, 12.8 6.2, 12 6.2, 12 6, 13.8 6, 13.8 6.2, 13 6.2, 13 11, 15.5 11, 15.5 6.2, 14.7 6.2, 14.7 6, 16.5 6, 16.5 6.2, 15.7 6.2, 15.7 11, 18 11, 18 6.2, 17.4 6.2, 17.4 6, 19.5 6, 19.5 5, 16.7 5, 16.7 4.8, 17.8 4.8, 17.8 0, 15 0, 15 4.8, 15.8 4.8, 15.8 5, 13.7 5, 13.7 4.8, 14.8 4.8, 14.8 0, 12 0, 12 4.8, 12.8 4.8, 12.8 5, 10.7 5, 10.7 4.8, 11.8 4.8, 11.8 0, 9 0, 9 4.8, 9.8 4.8, 9.8 5, 7.7 5, 7.7 4.8, 8.8 4.8, 8.8 0, 6 0, 6 4.8, 6.8 4.8, 6.8 5, 4.7 5, 4.7 4.8, 5.8 4.8, 5.8 0, 3 0, 3 4.8, 3.8 4.8, 3.8 5, 1.7 5, 1.7 4.8, 2.8 4.8, 2.8 0, 0 0, 0 4.8, 0.8 4.8, 0.8 5))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="main" area="8.9,11.5,10.1,12.5"/>
    <Place id="side" area="18.7,5,19.5,6"/>
  </Navigation>
  <Sources>
    <Source area="0,6.2,2.8,11" count="2" journey="main" population="adults"/>
    <Source area="3,6.2,5.8,11" count="2" journey="main" population="adults"/>
    <Source area="6,6.2,8.7,11" count="1" journey="main" population="adults"/>
    <Source area="10.3,6.2,12.8,11" count="2" journey="main" population="adults"/>
    <Source area="13,6.2,15.5,11" count="2" journey="side" population="adults"/>
    <Source area="15.7,6.2,18,11" count="2" journey="side" population="adults"/>
    <Source area="0,0,2.8,4.8" count="2" journey="main" population="adults"/>
    <Source area="3,0,5.8,4.8" count="2" journey="main" population="adults"/>
    <Source area="6,0,8.8,4.8" count="2" journey="main" population="adults"/>
    <Source area="9,0,11.8,4.8" count="2" journey="main" population="adults"/>
    <Source area="12,0,14.8,4.8" count="2" journey="side" population="adults"/>
    <Source area="15,0,17.8,4.8" count="2" journey="side" population="adults"/>
  </Sources>
</Simulation>
