<!-- Ten people leave a room after 10, 20 … 100 s. -->
<Simulation delta_time="0.1" end_time="120">
  <World>
    <FloorPlan wkt="POLYGON ((8 0, 0 0, 0 5, 8 5, 8 3, 10 3, 10 2, 8 2, 8 0))"/>
  </World>
  <Policies file="../policies/pedestrian.xml"/>
  <Navigation>
    <Place id="exit" area="9,2,10,3"/>
  </Navigation>
  <Agents>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="1" y="1.2"/><Journey id="exit" reaction_time="10"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="2.4" y="1.2"/><Journey id="exit" reaction_time="80"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="3.8" y="1.2"/><Journey id="exit" reaction_time="50"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="5.2" y="1.2"/><Journey id="exit" reaction_time="20"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="6.6" y="1.2"/><Journey id="exit" reaction_time="90"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="1" y="3.8"/><Journey id="exit" reaction_time="60"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="2.4" y="3.8"/><Journey id="exit" reaction_time="30"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="3.8" y="3.8"/><Journey id="exit" reaction_time="100"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="5.2" y="3.8"/><Journey id="exit" reaction_time="70"/><Policy id="0"/></Agent>
    <Agent rad="0.2" pref_speed="1.34" remove_at_goal="true"><pos x="6.6" y="3.8"/><Journey id="exit" reaction_time="40"/><Policy id="0"/></Agent>
  </Agents>
</Simulation>
