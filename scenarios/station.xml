<!-- 120 people leave a train by an escalator, a stair and three gates, while 30 come to board it. -->
<Simulation delta_time="0.1" end_time="240">
  <World>
    <Floor id="platform" elevation="-4.5">
      <FloorPlan wkt="POLYGON ((0 0, 44 0, 44 8, 25.7 8, 25.7 8.2, 29 8.2, 29 11, 3 11, 3 8.2, 6.3 8.2, 6.3 8, 0 8, 0 0),
                               (7.7 8, 15.3 8, 15.3 8.2, 7.7 8.2, 7.7 8),
                               (16.7 8, 24.3 8, 24.3 8.2, 16.7 8.2, 16.7 8))"/>
    </Floor>
    <Floor id="hall" elevation="0">
      <FloorPlan wkt="POLYGON ((44 -2, 55 -2, 55 0, 57 0, 57 -2, 66 -2, 66 10, 57 10, 57 8.6, 55 8.6, 55 10, 44 10, 44 -2),
                               (55 0.6, 57 0.6, 57 1.6, 55 1.6, 55 0.6), (55 2.2, 57 2.2, 57 3.2, 55 3.2, 55 2.2),
                               (55 3.8, 57 3.8, 57 8, 55 8, 55 3.8))"/>
    </Floor>
    <Escalator id="escalator" from="platform" to="hall" bottom="36,1,36,2" top="44,1,44,2" direction="up"/>
    <Stair id="stair" from="platform" to="hall" bottom="36,4,36,6.4" top="44,4,44,6.4"/>
  </World>
  <Policies file="policies/pedestrian.xml"/>
  <Navigation>
    <Door id="front" floor="platform" line="24.3,8.1,25.7,8.1" open="false" open_at="60" close_at="130" first_from="25,10"/>
    <Door id="middle" floor="platform" line="15.3,8.1,16.7,8.1" open="false" open_at="60" close_at="130" first_from="16,10"/>
    <Door id="rear" floor="platform" line="6.3,8.1,7.7,8.1" open="false" open_at="60" close_at="130" first_from="7,10"/>
    <Place id="train" floor="platform" area="3,9,29,11"/>
    <Place id="waiting" floor="platform" area="3,1,29,5"/>
    <Place id="gate-1" floor="hall" area="55.7,0,56.3,0.6" service_time="normal(2.4, 0.3)" queue="54.5,0.3,49,0.3"/>
    <Place id="gate-2" floor="hall" area="55.7,1.6,56.3,2.2" service_time="normal(2.4, 0.3)" queue="54.5,1.9,49,1.9"/>
    <Place id="gate-3" floor="hall" area="55.7,3.2,56.3,3.8" service_time="normal(2.4, 0.3)" queue="54.5,3.5,49,3.5"/>
    <Place id="gate-in" floor="hall" area="55.7,8,56.3,8.6" service_time="normal(1.5, 0.2)" queue="57.5,8.3,62,8.3"/>
    <Place id="street" floor="hall" area="65,-2,66,4"/>
    <Journey id="arrive"><Go to="gate-1 gate-2 gate-3"/><Go to="street"/></Journey>
    <Journey id="depart"><Go to="gate-in"/><Go to="waiting" wait="uniform(5, 15)"/><Go to="train"/></Journey>
  </Navigation>
  <Sources>
    <Source id="alighting" floor="platform" area="3,8.3,29,11" count="120" start_time="55"
            journey="arrive" population="adults"/>
    <Source id="boarding" floor="hall" area="64,6,66,10" count="30" rate="1" arrivals="poisson"
            journey="depart" population="adults" group_sizes="0.6 0.3 0.1"/>
  </Sources>
</Simulation>
