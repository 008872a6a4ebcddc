<!-- 49 people leave through a funnel that narrows to 1.2 m. -->
<Simulation delta_time="0.1" end_time="70">
  <World type="Infinite">
    <Obstacles>
      <Obstacle><Point x="-2.5" y="4"/><Point x="0" y="0.6"/><Point x="0.5" y="0.6"/><Point x="0.5" y="4"/></Obstacle>
      <Obstacle><Point x="-2.5" y="-4"/><Point x="0.5" y="-4"/><Point x="0.5" y="-0.6"/><Point x="0" y="-0.6"/></Obstacle>
    </Obstacles>
  </World>
  <Policies file="policies/SocialForces.xml"/>
  <Agents>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="-3.03" y="-2.75"/><goal x="2" y="-0.18"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="-3.13" y="-1.73"/><goal x="2" y="-0.1"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.4" remove_at_goal="true"><pos x="-3.12" y="-0.8"/><goal x="2" y="0.15"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="-3.07" y="-0.08"/><goal x="2" y="-0.08"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="-3.1" y="0.88"/><goal x="2" y="-0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="-2.86" y="1.81"/><goal x="2" y="-0.1"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.31" remove_at_goal="true"><pos x="-3.06" y="2.66"/><goal x="2" y="-0.2"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.35" remove_at_goal="true"><pos x="-3.91" y="-2.7"/><goal x="2" y="-0.12"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.32" remove_at_goal="true"><pos x="-4.05" y="-1.87"/><goal x="2" y="-0.16"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true"><pos x="-4.04" y="-1.04"/><goal x="2" y="-0.08"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.4" remove_at_goal="true"><pos x="-3.87" y="0.01"/><goal x="2" y="0.1"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="-3.84" y="1.01"/><goal x="2" y="-0.04"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="-3.75" y="1.69"/><goal x="2" y="0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="-4.04" y="2.8"/><goal x="2" y="0.16"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-4.73" y="-2.61"/><goal x="2" y="-0.14"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-4.8" y="-1.7"/><goal x="2" y="0.12"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.41" remove_at_goal="true"><pos x="-4.77" y="-0.78"/><goal x="2" y="0.07"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.31" remove_at_goal="true"><pos x="-4.88" y="-0.14"/><goal x="2" y="-0.15"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="-4.92" y="1"/><goal x="2" y="0.02"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.2" remove_at_goal="true"><pos x="-4.76" y="1.85"/><goal x="2" y="0"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-4.71" y="2.77"/><goal x="2" y="0"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="-5.65" y="-2.83"/><goal x="2" y="0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.26" remove_at_goal="true"><pos x="-5.83" y="-1.87"/><goal x="2" y="0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.31" remove_at_goal="true"><pos x="-5.63" y="-0.76"/><goal x="2" y="0"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="-5.71" y="0.06"/><goal x="2" y="0.11"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="-5.66" y="0.77"/><goal x="2" y="-0.14"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.2" remove_at_goal="true"><pos x="-5.63" y="1.74"/><goal x="2" y="0.03"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.41" remove_at_goal="true"><pos x="-5.83" y="2.63"/><goal x="2" y="0.07"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="-6.55" y="-2.76"/><goal x="2" y="0.01"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.26" remove_at_goal="true"><pos x="-6.61" y="-1.91"/><goal x="2" y="0.16"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="-6.46" y="-0.77"/><goal x="2" y="-0.19"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="-6.5" y="0.14"/><goal x="2" y="-0.02"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.37" remove_at_goal="true"><pos x="-6.69" y="1.03"/><goal x="2" y="-0.12"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="-6.71" y="1.81"/><goal x="2" y="0.18"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.41" remove_at_goal="true"><pos x="-6.5" y="2.7"/><goal x="2" y="0.15"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="-7.58" y="-2.58"/><goal x="2" y="-0.01"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.29" remove_at_goal="true"><pos x="-7.65" y="-1.8"/><goal x="2" y="-0.02"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-7.61" y="-0.95"/><goal x="2" y="-0.07"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="-7.65" y="0.08"/><goal x="2" y="0.14"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.29" remove_at_goal="true"><pos x="-7.37" y="0.96"/><goal x="2" y="0.16"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.38" remove_at_goal="true"><pos x="-7.54" y="1.77"/><goal x="2" y="0.2"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="-7.54" y="2.68"/><goal x="2" y="-0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.48" remove_at_goal="true"><pos x="-8.52" y="-2.6"/><goal x="2" y="-0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.26" remove_at_goal="true"><pos x="-8.48" y="-1.87"/><goal x="2" y="0"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true"><pos x="-8.44" y="-0.76"/><goal x="2" y="0.15"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-8.36" y="0.12"/><goal x="2" y="0.18"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="-8.33" y="0.76"/><goal x="2" y="0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="-8.32" y="1.84"/><goal x="2" y="-0.09"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="-8.27" y="2.59"/><goal x="2" y="-0.01"/><Policy id="0"/></Agent>
  </Agents>
</Simulation>
