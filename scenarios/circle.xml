<!-- 24 people on a rough circle each cross to the other side. -->
<Simulation delta_time="0.1" end_time="40">
  <World type="Infinite"/>
  <Policies file="policies/ORCA.xml"/>
  <Agents>
    <Agent pref_speed="1.4"><pos x="7.58" y="-0.16"/><goal x="-8" y="0"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.31"><pos x="7.87" y="1.68"/><goal x="-7.73" y="-2.07"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.21"><pos x="7.14" y="3.63"/><goal x="-6.93" y="-4"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.23"><pos x="5.33" y="5.25"/><goal x="-5.66" y="-5.66"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.24"><pos x="4.26" y="7.23"/><goal x="-4" y="-6.93"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.48"><pos x="2.37" y="7.8"/><goal x="-2.07" y="-7.73"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.49"><pos x="-0.07" y="7.88"/><goal x="0" y="-8"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.29"><pos x="-1.74" y="8.25"/><goal x="2.07" y="-7.73"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.29"><pos x="-3.49" y="6.69"/><goal x="4" y="-6.93"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.37"><pos x="-5.59" y="5.18"/><goal x="5.66" y="-5.66"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.36"><pos x="-6.86" y="3.81"/><goal x="6.93" y="-4"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.26"><pos x="-7.11" y="2.31"/><goal x="7.73" y="-2.07"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.29"><pos x="-7.91" y="-0.17"/><goal x="8" y="0"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.29"><pos x="-7.65" y="-2.13"/><goal x="7.73" y="2.07"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.27"><pos x="-6.99" y="-4.37"/><goal x="6.93" y="4"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.46"><pos x="-5.63" y="-5.73"/><goal x="5.66" y="5.66"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.49"><pos x="-3.69" y="-6.81"/><goal x="4" y="6.93"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.43"><pos x="-2.39" y="-7.53"/><goal x="2.07" y="7.73"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.21"><pos x="-0.33" y="-7.98"/><goal x="0" y="8"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.37"><pos x="2.31" y="-7.99"/><goal x="-2.07" y="7.73"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.41"><pos x="4.19" y="-6.55"/><goal x="-4" y="6.93"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.34"><pos x="5.79" y="-5.66"/><goal x="-5.66" y="5.66"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.34"><pos x="7.56" y="-3.96"/><goal x="-6.93" y="4"/><Policy id="0"/></Agent>
    <Agent pref_speed="1.41"><pos x="7.25" y="-1.79"/><goal x="-7.73" y="2.07"/><Policy id="0"/></Agent>
  </Agents>
</Simulation>
