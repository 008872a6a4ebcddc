<!-- One person walks 40 m of corridor at 1.33 m/s. -->
<Simulation delta_time="0.1" end_time="60">
  <World>
    <FloorPlan wkt="POLYGON ((42 0, 42 2, -1 2, -1 0, 42 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="40,0,42,2"/>
  </Navigation>
  <Agents>
    <Agent rad="0.2" pref_speed="1.33" remove_at_goal="true"><pos x="0" y="1"/><Journey id="exit"/><Policy id="0"/></Agent>
  </Agents>
</Simulation>
